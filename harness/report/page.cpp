#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <lacuna/report/page.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::report {
namespace {

using analysis::Finding;
using analysis::Verdict;

std::string paragraph(std::string_view text, std::string_view kind = "note") {
  return text.empty() ? "" : fmt::format("<p class=\"{}\">{}</p>\n", kind, html_text(text));
}

std::string command_html(const std::string& command, std::string_view purpose = "Made by") {
  return fmt::format("<p class=\"command\">{} <code>{}</code></p>\n", html_text(purpose), html_text(command));
}

std::string drawing_html(const Chapter::Illustration& figure, int number) {
  if (figure.stored) {
    const std::string encoded = replaced(replaced(figure.svg, "%", "%25"), "#", "%23");
    return fmt::format(R"(<img alt="{}" src="data:image/svg+xml,{}">)", html_text(figure.title),
                       html_text(encoded));
  }
  // Ids must differ between the figures of a page.
  const std::string svg = replaced(figure.svg, " id='", fmt::format(" id='f{}", number));
  return replaced(svg, "href='#", fmt::format("href='#f{}", number));
}

std::string figures_html(const std::vector<Chapter::Illustration>& figures, int& number) {
  std::string html;
  for (const Chapter::Illustration& figure : figures) {
    html += fmt::format("<figure><h4>{}</h4>\n<div class=\"scroll\">{}</div>\n<figcaption>",
                        html_text(figure.title), drawing_html(figure, ++number));
    for (const std::string& note : figure.notes) html += paragraph(note);
    html += command_html(figure.command) + "</figcaption></figure>\n";
  }
  return html;
}

std::string listing_html(const Chapter::Listing& listing) {
  return listing.grid.html() + command_html(listing.command);
}

std::string verdicts_html(const Chapter& chapter, bool alone) {
  if (chapter.findings.empty()) return "";
  Findings misses = chapter.findings;
  std::erase_if(misses, [](const Finding& finding) { return finding.verdict != Verdict::kNotReproduced; });
  std::string html = paragraph(tally_text(chapter.findings) + ".", "tally");
  if (!alone && !misses.empty()) html += verdict_grid(misses).html();
  html += fmt::format("<details{}><summary>Every claim</summary>\n{}</details>\n", alone ? " open" : "",
                      verdict_grid(chapter.findings).html(chapter.findings.size()));
  if (chapter.unmeasured_claims > 0) {
    html += paragraph(
        fmt::format("Claims left out, since this run did not measure them: {}.", chapter.unmeasured_claims));
  }
  return html + command_html(chapter.verdict_command);
}

std::string provenance_html(const Chapter& chapter) {
  std::string html = paragraph(chapter.description, "description");
  for (const Grid& grid : chapter.provenance) html += grid.html();
  for (const auto& [purpose, command] : chapter.recipes) html += command_html(command, purpose + ":");
  return html;
}

std::string overview_html(const std::vector<Chapter>& chapters) {
  Grid grid{.headings = {"experiment", "trials", "reproduced", "better", "not reproduced", "lowest error",
                         "lowest without hints"}};
  for (const Chapter& chapter : chapters) {
    std::vector<Entry>& row = grid.rows.emplace_back();
    row.emplace_back(chapter.name).remark = chapter.title == chapter.name ? "" : chapter.title;
    row.emplace_back(std::to_string(chapter.trials), chapter.trials);
    for (const Verdict verdict : {Verdict::kReproduced, Verdict::kBetter, Verdict::kNotReproduced}) {
      const auto count = std::ranges::count(chapter.findings, verdict, &Finding::verdict);
      row.emplace_back(chapter.findings.empty() ? "–" : std::to_string(count), count).tone =
          count > 0 ? verdict_name(verdict) : "";
    }
    row.insert(row.end(), {chapter.leaders,
                           chapter.leaders_without_hints.empty() ? "–" : chapter.leaders_without_hints});
    if ((chapter.leaders + chapter.leaders_without_hints).find("§") != std::string::npos) {
      grid.notes = {"§ The leaderboard names the data that this method was developed on."};
    }
  }
  return grid.html();
}

/// The page's sections, each with an article for every chapter that has something to say in it.
class Sections {
 public:
  explicit Sections(const std::vector<Chapter>& chapters) : chapters_(chapters) {}

  void add(std::string_view id, std::string_view heading,
           const std::function<std::string(const Chapter&)>& content, std::string html = "") {
    for (const Chapter& chapter : chapters_) {
      const std::string text = content(chapter);
      if (text.empty()) continue;
      html += fmt::format("<article data-experiment=\"{}\"><h3>{}</h3>\n{}</article>\n",
                          html_text(chapter.name), html_text(chapter.title), text);
    }
    if (html.empty()) return;
    links += fmt::format("<a href=\"#{}\">{}</a>", id, heading);
    body += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, heading, html);
  }

  std::string links;
  std::string body;

 private:
  const std::vector<Chapter>& chapters_;
};

}  // namespace

std::string page_html(const std::vector<Chapter>& chapters, const std::string& command) {
  const bool alone = chapters.size() == 1;
  Findings all;
  Index trials = 0;
  for (const Chapter& chapter : chapters) {
    all.insert(all.end(), chapter.findings.begin(), chapter.findings.end());
    trials += chapter.trials;
  }
  int number = 0;
  Sections sections(chapters);
  sections.add(
      "verdicts", "Verdicts", [&](const Chapter& chapter) { return verdicts_html(chapter, alone); },
      overview_html(chapters));
  sections.add("figures", "Figures",
               [&](const Chapter& chapter) { return figures_html(chapter.figures, number); });
  sections.add("tables", "Tables", [](const Chapter& chapter) {
    std::string html;
    for (const Chapter::Listing& table : chapter.tables) html += listing_html(table);
    return html;
  });
  sections.add("leaderboard", "Leaderboard", [](const Chapter& chapter) {
    std::optional<Chapter::Listing> listing = chapter.leaderboard;
    if (listing) listing->grid.title.clear();
    return listing ? listing_html(*listing) : "";
  });
  sections.add("profiles", "Profiles",
               [&](const Chapter& chapter) { return figures_html(chapter.profiles, number); });
  sections.add("provenance", "Provenance", provenance_html, command_html(command, "This page:"));
  std::string summary =
      fmt::format("{} of {}.", counted(trials, "trial"), counted(std::ssize(chapters), "experiment"));
  if (!all.empty()) summary += fmt::format(" Of {}, {}.", counted(std::ssize(all), "claim"), tally_text(all));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style></head>
<body><header><h1>{0}</h1>{2}</header>
<nav>{3}</nav>
<main>{4}</main>
<script>{5}</script></body></html>
)",
                     html_text(alone ? chapters.front().title : "Lacuna report"), kPageStyle,
                     paragraph(summary, "summary"), sections.links, sections.body, kPageScript);
}

}  // namespace lacuna::report
