"""The shipped experiments on real data, which are skipped without LACUNA_DATA."""

import json

import pytest


@pytest.mark.parametrize("name", ["hangzhou", "birmingham", "indian-pines", "images", "amino-acids"])
def test_the_configs_match_their_files(cli, repository, data_folder, tmp_path, name):
    config = repository / "experiments" / "real" / f"{name}.json"
    cli("run", config, "--data", data_folder, "--algorithm", "mean", "--trials", "1", "--out", "runs")
    assert (tmp_path / "runs" / name / "summary.csv").is_file()


def test_lrtc_tnn_matches_its_published_hangzhou_figures(cli, repository, data_folder, tmp_path):
    config = json.loads((repository / "experiments" / "real" / "hangzhou.json").read_text())
    entries = [entry for entry in config["algorithms"] if isinstance(entry, dict)]
    subset = {
        "metrics": config["metrics"],
        "problems": config["problems"] | {"rows": config["problems"]["rows"][:6]},
        "algorithms": [entry for entry in entries if entry.get("origin") == "published"],
        "tables": config["tables"][:1],
    }
    (tmp_path / "subset.json").write_text(json.dumps(subset))
    cli("run", "subset.json", "--data", data_folder, "--out", "runs")
    claims = json.loads((tmp_path / "runs" / "subset" / "claims.json").read_text())
    assert [claim["verdict"] for claim in claims] == ["reproduced"] * 12
