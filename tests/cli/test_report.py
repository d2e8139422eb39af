"""`lacuna report`: the leaderboard, the profiles, folders drawn together, and the page in a browser."""

import html
import json
import re
import shlex
import subprocess

import numpy as np
import pytest
from stored_records import record, rows, store

SWEEP = {"name": "sweep", "type": "sweep", "x": "rank", "metric": "hidden_error"}
MARKUP = "</title><img src=x onerror=\"document.title='ran'\">"


def runs(label, error, trials=3, ranks=(2, 10), **more):
    return [record({"rank": rank}, label, t, error * rank, **more) for rank in ranks for t in range(trials)]


def leaderboard(folder):
    return {row["method"]: row for row in rows(folder / "demo/leaderboard.csv")}


def test_leaderboard_and_profiles_match_their_definitions(cli, tmp_path):
    random = np.random.default_rng(4)
    errors, seconds = random.lognormal(-7, 2, (40, 3)), random.lognormal(0, 1, (40, 3))
    records = [
        record(
            {"n": k % 2}, label, k // 2, errors[k, m], seconds[k, m] / 4, tuning_seconds=0.75 * seconds[k, m]
        )
        for k in range(40)
        for m, label in enumerate("abc")
    ]
    records[0] |= {"status": "failed", "metrics": {}, "note": "it crashed"}
    errors[0, 0] = 1
    cli("report", store(tmp_path / "demo", records), "-o", "page.html", "--files", "files")

    errors = errors.clip(1e-3, 1)
    best = errors.min(axis=1, keepdims=True)
    costs = np.where(errors <= np.where(best > 1e-3, 1.1 * best, 1e-3), seconds, np.inf)
    scores = np.exp(np.log(errors / best).mean(axis=0))
    board = leaderboard(tmp_path / "files")
    assert list(board) == ["abc"[m] for m in scores.argsort()]
    assert [float(board[label]["error / best"]) for label in "abc"] == pytest.approx(scores)
    assert [float(board[label]["on target"]) for label in "abc"] == pytest.approx(
        np.isfinite(costs).mean(axis=0)
    )
    for name, panel, values in [
        ("performance", "Final error", errors / best),
        ("performance", "Seconds to the target", costs / costs.min(axis=1, keepdims=True)),
        ("data", "Budget in seconds", costs),
    ]:
        points = [row for row in rows(tmp_path / f"files/demo/{name}-profiles.csv") if row["panel"] == panel]
        assert len(points) > 30
        for point in points:
            own = values[:, "abc".index(point["series"])]
            assert float(point["y"]) == pytest.approx(np.mean(own <= float(point["x"]) * (1 + 1e-7)))
    assert "it crashed" in (tmp_path / "page.html").read_text()


def test_a_trace_tells_when_the_target_was_first_reached(cli, tmp_path):
    curves = {"early": [0.1, 1e-4, 1e-6, 1e-8], "late": [0.1, 0.01, 1e-4], "lost": [1e-4, 0.5]}
    records = [record({"n": 1}, label, 0, curve[-1], curve=curve) for label, curve in curves.items()]
    cli("report", store(tmp_path / "demo", records), "-o", "page.html", "--files", "files")
    points = [row for row in rows(tmp_path / "files/demo/data-profiles.csv") if "iterations" in row["panel"]]
    assert {row["series"]: row["x"] for row in reversed(points) if row["y"] == "1"} == {
        "early": "2",
        "late": "3",
    }
    assert [row["place"] for row in leaderboard(tmp_path / "files").values()] == ["1", "1", "3"]


def test_a_users_run_joins_the_stored_results(cli, tmp_path, tool):
    tool("gnuplot")
    config = {"trials": 3, "figures": [SWEEP], "algorithms": [{"name": "ours", "developed_on": "these data"}]}
    baselines = runs("hinted", 0.01, from_truth=["rank"]) + runs("ours", 0.02)
    store(tmp_path / "results/demo", baselines, **config)
    mine = runs(
        "mine", 0.005, 2, [2], added=True, command="python3 m.py", language="Python", machine="a laptop"
    )
    store(tmp_path / "runs/demo", mine, **config)
    assert cli("report", "runs", "results", "runs/demo", "-o", "a.html").stdout == "a.html\na-files/demo\n"

    files = tmp_path / "a-files/demo"
    assert {row["series"] for row in rows(files / "sweep.csv")} == {"hinted†", "ours§", "mine"}
    assert (files / "sweep.pdf").read_bytes().startswith(b"%PDF")
    assert "\\textbf{\\boldmath 0.0100 $\\pm$ 0.0000}" in (files / "comparison-error.tex").read_text()
    board = leaderboard(files.parent)
    assert [(name, row["error / best"]) for name, row in board.items()] == [
        ("mine", "1"),
        ("hinted", "2"),
        ("ours", "4"),
    ]
    assert board["hinted"]["hints"] == "rank"
    assert board["ours"]["developed on"] == "these data"
    assert board["mine"]["timed in"] == "Python, machine 2"
    assert "seconds" not in (files / "data-profiles.csv").read_text()
    page = html.unescape((tmp_path / "a.html").read_text())
    assert (files / "sweep.svg").read_text().split("</defs>")[1] == re.sub(
        r"href='#f\d+", "href='#", re.search(r"</defs>(.*?</svg>\n)", page)[1]
    )
    assert "--trials 2 --external 'mine=python3 m.py' --out retimed" in page


def test_changed_labels_stand_side_by_side_and_other_instances_apart(cli, tmp_path):
    store(tmp_path / "old/demo", runs("same", 0.01) + runs("changed", 0.02))
    store(tmp_path / "new/demo", runs("same", 0.01) + runs("changed", 0.03))
    store(tmp_path / "reseeded/demo", runs("other", 0.01, mask_hash="another"))
    assert (
        "reseeded/demo holds other instances"
        in cli("report", "old", "new", "reseeded", "-o", "a.html").stderr
    )
    assert list(leaderboard(tmp_path / "a-files")) == ["same", "changed", "changed (new)"]
    assert 'data-experiment="demo-2"' in (tmp_path / "a.html").read_text()


def test_the_stated_command_makes_the_same_numbers_and_stored_pictures_are_shown(cli, tmp_path, tool):
    tool("gnuplot")
    config = {
        "name": "demo",
        "problems": {"generator": "gaussian", "shape": [12, 12], "rank": 1, "observed": 0.8, "preview": True},
        "algorithms": ["mean"],
        "figures": [{"name": "look", "type": "picture"}],
    }
    (tmp_path / "demo.json").write_text(json.dumps(config))
    cli("run", "demo.json", "--out", "results", "--trials", 2, "--algorithm", "interpolate")
    folder = tmp_path / "results/demo"
    (tmp_path / "plots/demo").mkdir(parents=True)
    for name in ("look.svg", "previews"):
        (folder / name).rename(tmp_path / "plots/demo" / name)
    cli("report", "results", "-o", "a.html")
    page = (tmp_path / "a.html").read_text()
    assert 'src="data:image/svg+xml,&lt;svg' in page
    cli(*shlex.split(html.unescape(re.search("<code>lacuna (run .*?)</code>", page)[1])))
    before, again = (rows(place / "summary.csv") for place in (folder, tmp_path / "runs/demo"))
    assert [row["hidden_error_mean"] for row in before] == [row["hidden_error_mean"] for row in again]


def test_bad_arguments_lose_nothing(cli, tmp_path):
    folder = store(tmp_path / "demo", runs("a", 0.01))
    before = (folder / "trials.jsonl").read_text()
    assert ".html" in cli("report", folder, "-o", folder / "trials.jsonl", expect=2).stderr
    assert "absent: no such folder" in cli("report", "absent", "-o", "a.html", expect=2).stderr
    assert (folder / "trials.jsonl").read_text() == before
    assert not (tmp_path / "a.html").exists()


# Uses the page as a reader would, in a frame as narrow as a phone, and leaves what it saw in the title.
READER = """<iframe style="width: 375px" srcdoc="PAGE"></iframe><script>onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const buttons = all("#leaderboard article:first-of-type th button");
  const heading = buttons.find(one => one.textContent == "seconds");
  const methods = () => [...heading.closest("table").tBodies[0].rows].map(row => row.cells[1].textContent);
  const drawn = () => [...new Set(all("#figures [data-series]")
    .filter(part => getComputedStyle(part).visibility == "visible").map(part => part.dataset.series))];
  const seen = {title: page.title, sections: all("h2").map(one => one.textContent), drawn: drawn()};
  seen.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  seen.fetched = frames[0].performance.getEntriesByType("resource").length + page.images.length;
  heading.click(); seen.rising = methods();
  heading.click(); seen.falling = methods();
  all("#figures input")[1].click(); seen.switched = drawn();
  const choice = page.querySelector("select");
  choice.value = "second"; choice.dispatchEvent(new Event("change"));
  const visible = all("article").filter(one => one.offsetHeight);
  seen.chosen = [...new Set(visible.map(one => one.dataset.experiment))];
  document.title = JSON.stringify(seen);
}</script>"""


def test_the_page_works_in_a_browser(cli, tmp_path, tool):
    tool("gnuplot")
    claim = {"id": "c", "statement": MARKUP, "measure": 1, "rule": {"above": 2}}
    records = runs("a", 0.01, seconds=10) + runs("b", 0.02, seconds=2e-3) + runs(MARKUP, 0.03, seconds=9)
    table = {"name": "t", "title": MARKUP, "columns": {"metric": "seconds"}}
    store(tmp_path / "runs/demo", records, title=MARKUP, figures=[SWEEP], tables=[table], claims=[claim])
    store(tmp_path / "runs/second", runs("a", 0.01), name="second", tables=[table])
    cli("report", "runs", "-o", "a.html")
    reader = tmp_path / "reader.html"
    reader.write_text(READER.replace("PAGE", html.escape((tmp_path / "a.html").read_text())))
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    browser = [tool("chromium"), *options, f"--user-data-dir={tmp_path / 'profile'}", reader.as_uri()]
    dom = subprocess.run(browser, capture_output=True, text=True, timeout=200, check=True).stdout
    assert json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1])) == {
        "title": "Lacuna report",
        "sections": ["Verdicts", "Figures", "Tables", "Leaderboard", "Profiles", "Provenance"],
        "drawn": ["a", "b", MARKUP],
        "overflow": 0,
        "fetched": 0,
        "rising": ["b", MARKUP, "a"],
        "falling": ["a", MARKUP, "b"],
        "switched": ["a", MARKUP],
        "chosen": ["second"],
    }
