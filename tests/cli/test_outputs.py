"""Figures, tables and claims, against values worked out here."""

import json
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from stored_records import record, rows, store

AWKWARD = "=`touch hit` $x_1^2 @m {a} \\input 50% <b>&#x3c;\"q\" 'r' | #"


@pytest.fixture
def draw(cli, tmp_path):
    """Stores the records, and gives the folder of their figures and tables."""

    def run(records, **config):
        cli("report", store(tmp_path / "demo", records, **config), "-o", "page.html", "--files", "files")
        return tmp_path / "files/demo"

    return run


def test_statistics_match_numpy(draw):
    errors = np.random.default_rng(1).lognormal(-5, 2, 12)
    decibels = 20 * np.log10(errors)
    mean, deviation = errors.mean(), errors.std(ddof=1)
    expected = [
        ({"spread": "quartiles"}, np.quantile(errors, [0.5, 0.25, 0.75])),
        ({"statistic": "mean", "spread": "deviation"}, [mean, mean - deviation, mean + deviation]),
        ({"statistic": "sum", "spread": "range"}, [errors.sum(), errors.min(), errors.max()]),
        ({"metric": "model_nse_db", "statistic": "mean"}, [decibels.mean()]),
        ({"metric": "model_nse_db", "statistic": "power-mean"}, [10 * np.log10(np.mean(errors**2))]),
        ({"metric": "success", "threshold": 0.01}, [np.mean(errors < 0.01)]),
        ({"metric": "parameters.rank", "statistic": "max"}, [11]),
    ]
    files = draw(
        [
            record({"n": 1}, "a", trial, error, parameters={"rank": trial})
            for trial, error in enumerate(errors)
        ],
        tables=[{"name": "t", "columns": [{"metric": "hidden_error"} | keys for keys, _ in expected]}],
    )
    for row, (_, values) in zip(rows(files / "t.csv"), expected, strict=True):
        assert [float(row[key]) for key in ("measured", "low", "high") if row[key]] == pytest.approx(values)


def test_a_run_that_stopped_keeps_its_last_value(draw):
    curves = [[1e-1, 1e-2], [1e-1, 1e-2, 1e-4, 1e-6]]
    mean = {"metric": "model_nse_db", "statistic": "mean"}
    columns = [mean | {"at": 3}, mean | {"reach": -59}, mean | {"reach": -100}]
    files = draw(
        [record({"n": 1}, "a", trial, curve[-1], curve=curve) for trial, curve in enumerate(curves)],
        figures=[mean | {"name": "f", "type": "curve"}],
        tables=[{"name": "t", "columns": columns}],
    )
    assert [float(row["y"]) for row in rows(files / "f.csv")] == pytest.approx([-20, -40, -60, -80])
    assert [float(row["measured"]) for row in rows(files / "t.csv")] == pytest.approx([-60, 3, np.inf])


def test_heat_map_cells_lie_at_their_coordinates(draw):
    records = [
        record(
            {"rank": rank, "observed": observed}, "a", trial, 1e-6 if trial < observed * 10 - rank else 0.5
        )
        for rank in (2, 1)
        for observed in (0.2, 0.4, 0.3)
        for trial in range(4)
    ]
    files = draw(
        records, figures=[{"name": "f", "type": "heatmap", "x": "observed", "y": "rank", "metric": "success"}]
    )
    cells = rows(files / "f.csv")
    assert len(cells) == 6
    for cell in cells:
        assert float(cell["value"]) == pytest.approx((10 * float(cell["x"]) - float(cell["y"])) / 4)


def test_printed_cells_are_judged_and_the_best_is_bold(draw):
    measured = {"near": 9e-4, "lower": 9e-6, "higher": 1.1e-3}
    table = {
        "name": "t",
        "columns": [{"metric": "model_error", "rule": {"factor": 10, "better": "lower"}}],
        "published": [{"cells": dict.fromkeys(measured, 1e-4)}],
    }
    files = draw([record({"n": 1}, label, 0, error) for label, error in measured.items()], tables=[table])
    assert [row["verdict"] for row in rows(files / "t.csv")] == ["reproduced", "better", "not-reproduced"]
    latex = (files / "t.tex").read_text()
    assert latex.count("\\textbf") == 1
    assert "\\boldmath 9.00e-6}" in latex


@pytest.fixture
def awkward_files(draw, tool):
    tool("gnuplot")
    curve = [0.5, 0.1]
    records = [
        record({"set": AWKWARD + str(k)}, label, 0, 0.1, curve=curve)
        for k in range(50)
        for label in (AWKWARD, "b")
    ]
    text = {"title": AWKWARD, "note": AWKWARD}
    axes = {"metric": "model_error", "x_label": AWKWARD, "where": {"set": AWKWARD + "0"}}
    return draw(
        records,
        figures=[text | axes | {"name": kind, "type": kind} for kind in ("curve", "dots")],
        tables=[text | {"name": "t", "layout": "long", "columns": [{"title": AWKWARD, "metric": "seconds"}]}],
    )


def test_users_text_stays_text(awkward_files, tmp_path):
    for name in ("curve.svg", "dots.svg"):
        svg = ET.parse(awkward_files / name).getroot()
        texts = ["".join(text.itertext()) for text in svg.findall(".//{*}text")]
        assert texts.count(AWKWARD.replace("'", "\u2019").replace("&#", "&\u200b#")) == 2
        assert {group.get("data-series") for group in svg.findall(".//*[@data-series]")} == {AWKWARD, "b"}
    assert not list(tmp_path.rglob("hit"))
    assert rows(awkward_files / "t.csv")[0]["label"] == "'" + AWKWARD
    markdown = (awkward_files / "t.md").read_text()
    assert {line.replace("\\|", "").count("|") for line in markdown.splitlines() if line.startswith("|")} == {
        4
    }
    assert "<b>" not in markdown


def test_latex_compiles_and_fits_the_page(awkward_files, tool):
    inputs = "".join(f"\\input{{{path.name}}}\\clearpage" for path in sorted(awkward_files.glob("*.tex")))
    paper = (
        "\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}"
        + inputs
        + "\\end{document}"
    )
    done = subprocess.run(
        [tool("pdflatex"), "-halt-on-error", paper],
        cwd=awkward_files,
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout


CONFIG = {
    "name": "small",
    "trials": 3,
    "problems": {"generator": "gaussian", "shape": [12, 12], "observed": 0.8, "grid": {"rank": [1, 2]}},
    "algorithms": ["mean", {"name": "interpolate", "only": {"rank": 2}}],
}


def test_a_claim_is_judged_for_each_problem(cli, tmp_path):
    least = {"metric": "hidden_error", "min": [{"label": "mean"}, {"label": "interpolate"}]}
    claim = {"id": "c", "each": "rank", "measure": {"ratio": [least, 2]}, "rule": {"above": 0}}
    (tmp_path / "small.json").write_text(json.dumps(CONFIG | {"claims": claim}))
    assert "2 reproduced, 0 better, 0 not reproduced" in cli("run", "small.json").stdout
    folder = tmp_path / "runs/small"
    errors = {}
    for trial in map(json.loads, (folder / "trials.jsonl").read_text().splitlines()):
        errors.setdefault((trial["problem"], trial["label"]), []).append(trial["metrics"]["hidden"]["error"])
    medians = {key: np.median(values) for key, values in errors.items()}
    summary = {
        (row["problem"], row["label"]): row["hidden_error_median"] for row in rows(folder / "summary.csv")
    }
    assert {key: float(value) for key, value in summary.items()} == pytest.approx(medians)
    claims = {claim["id"]: claim["measured"] for claim in json.loads((folder / "claims.json").read_text())}
    second = min(medians["rank=2", "mean"], medians["rank=2", "interpolate"])
    assert claims == pytest.approx({"c/rank = 1": medians["rank=1", "mean"] / 2, "c/rank = 2": second / 2})


@pytest.mark.parametrize(
    ("section", "entry", "message"),
    [
        ("figures", {"name": "f", "type": "dots", "metric": "hiden_error"}, "did you mean 'hidden_error'"),
        ("figures", {"name": "f", "type": "curve", "metric": "hidden_error"}, "needs traces"),
        ("figures", {"name": "../f", "type": "dots", "metric": "seconds"}, "letters, digits"),
        ("tables", {"name": "summary", "columns": {"metric": "seconds"}}, "taken"),
        ("tables", {"name": "t", "where": {"rank": 3}, "columns": {"metric": "seconds"}}, "1, 2"),
        (
            "claims",
            {"id": "c", "measure": {"label": "men", "metric": "seconds"}, "rule": {"above": 0}},
            "'mean'",
        ),
        ("claims", {"id": "c", "measure": 1, "rule": {"factor": 10}}, "published"),
    ],
)
def test_a_bad_entry_is_refused_before_any_work(cli, tmp_path, section, entry, message):
    (tmp_path / "small.json").write_text(json.dumps(CONFIG | {section: [entry]}))
    error = cli("run", "small.json", expect=2).stderr
    assert f"{section}[0]" in error
    assert message in error
    assert not (tmp_path / "runs").exists()
