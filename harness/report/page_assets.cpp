#include <lacuna/report/page.hpp>

namespace lacuna::report {

const std::string_view kPageStyle = R"css(
:root { color-scheme: light; --ink: #1c2128; --soft: #59636e; --line: #dde1e6; --wash: #f5f6f8; --accent: #0072b2; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; color: var(--ink); background: #fff; font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif; }
header, nav, main { padding: 0 max(16px, (100% - 1160px) / 2); }
main { padding-bottom: 48px; }
h1 { margin: 28px 0 4px; font-size: 1.7rem; line-height: 1.2; }
h2 { margin: 44px 0 12px; padding-bottom: 4px; border-bottom: 2px solid var(--ink); font-size: 1.35rem; }
h3 { margin: 30px 0 8px; color: var(--accent); font-size: 1.08rem; }
h4 { margin: 20px 0 6px; font-size: 1rem; }
h1, h3, h4, p { overflow-wrap: anywhere; }
p { margin: 6px 0; max-width: 110ch; }
section { scroll-margin-top: 64px; }
nav { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; align-items: center; gap: 4px 18px;
  padding-block: 9px; border-bottom: 1px solid var(--line); background: #fff; }
nav a { color: var(--accent); text-decoration: none; }
nav a:hover { text-decoration: underline; }
nav select { max-width: 100%; margin-left: auto; padding: 2px 4px; font: inherit; }
.summary, .note, .command, small { color: var(--soft); }
.note, .command, small { font-size: .82rem; }
small { display: block; min-width: 24ch; white-space: normal; }
code { padding: 1px 5px; border-radius: 4px; color: var(--ink); background: var(--wash); user-select: all; }
summary { margin: 6px 0; color: var(--accent); cursor: pointer; }
.scroll { margin: 8px 0; overflow-x: auto; }
table { border-collapse: collapse; border-block: 1.5px solid var(--ink); font-size: .86rem; font-variant-numeric: tabular-nums; }
thead { border-bottom: 1px solid var(--ink); }
th, td { padding: 4px 8px; text-align: left; }
th { vertical-align: bottom; }
td { vertical-align: top; white-space: nowrap; }
td.prose { min-width: 24ch; white-space: normal; }
.number { text-align: right; }
th.group { text-align: center; }
th.group:not(:empty) { background: linear-gradient(var(--soft), var(--soft)) bottom / calc(100% - 16px) 1px no-repeat; }
th button { padding: 0; border: 0; color: inherit; background: none; font: inherit; text-align: inherit; cursor: pointer; }
th[aria-sort] { color: var(--accent); }
th[aria-sort=ascending] button::after { content: "\a0▲"; }
th[aria-sort=descending] button::after { content: "\a0▼"; }
tbody tr:nth-child(even) { background: var(--wash); }
.reproduced, .better, .not-reproduced { padding: 1px 6px; border-radius: 4px; }
.reproduced { color: #00513b; background: #d9f2ea; }
.better { color: #004a75; background: #d9ecf8; }
.not-reproduced { color: #8a3400; background: #fde3d0; }
figure { margin: 0 0 26px; }
figure svg, figure img { display: block; max-width: 100%; height: auto; }
.switches { display: flex; flex-wrap: wrap; gap: 6px; margin: 4px 0 8px; font-size: .82rem; }
.switches label { padding: 2px 10px 2px 4px; border: 1px solid var(--line); border-radius: 14px; cursor: pointer; }
.switches input { vertical-align: -2px; }
svg .off { visibility: hidden; }
@media (max-width: 640px) {
  h1 { font-size: 1.35rem; }
  nav { position: static; gap: 6px 14px; }
  nav select { margin-left: 0; }
  section { scroll-margin-top: 0; }
}
@media print { nav, .switches { display: none; } figure { break-inside: avoid; } }
)css";

const std::string_view kPageScript = R"js(
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

for (const table of all("table")) {
  const heads = all("th", table.tHead.lastElementChild);
  const collator = new Intl.Collator(undefined, {numeric: true});
  heads.forEach((head, column) => head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heads) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => {
      if (!head.classList.contains("number")) return sign * collator.compare(a.textContent, b.textContent);
      const [x, y] = [a, b].map(cell => Number(cell.dataset.value));
      // Cells without a number come last either way.
      return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
    };
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  }));
}

for (const figure of all("figure")) {
  const svg = figure.querySelector("svg");
  if (!svg) continue;
  // Large enough to read: a figure of several panels scrolls on a phone.
  svg.style.minWidth = `${0.66 * svg.viewBox.baseVal.width}px`;
  const parts = all("[data-series]", svg);
  const switches = Object.assign(document.createElement("div"), {className: "switches"});
  for (const name of new Set(parts.map(part => part.dataset.series))) {
    const own = parts.filter(part => part.dataset.series === name);
    const box = Object.assign(document.createElement("input"), {type: "checkbox", checked: true});
    box.style.accentColor = own[0].dataset.colour;
    box.addEventListener("change", () => own.forEach(part => part.classList.toggle("off", !box.checked)));
    switches.appendChild(document.createElement("label")).append(box, name);
  }
  if (switches.children.length > 1) figure.querySelector("figcaption").before(switches);
}

const experiments = new Set(all("article").map(article => article.dataset.experiment));
if (experiments.size > 1) {
  const choice = document.querySelector("nav").appendChild(document.createElement("select"));
  choice.setAttribute("aria-label", "Experiment");
  choice.append(new Option("All experiments", ""), ...[...experiments].sort().map(name => new Option(name, name)));
  choice.addEventListener("change", () => {
    for (const article of all("article")) article.hidden = choice.value && article.dataset.experiment !== choice.value;
  });
}
)js";

}  // namespace lacuna::report
