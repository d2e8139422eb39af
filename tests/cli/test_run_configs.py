"""What a config can say, and how a bad one is refused."""

import json
import re

import numpy as np
import pytest
from runs import TUCKER, numbers, records, write_config


def entry(**keys):
    return {"algorithms": [{"name": "ifhht"} | keys]}


def problem(**keys):
    return {"problems": [TUCKER | keys]}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"trails": 3}, ["trails", "did you mean 'trials'"]),
        ({"trials": 0}, ["trials: got 0", "an integer"]),
        ({"trials": 2.5}, ["trials: got 2.5"]),
        ({"format": 2}, ["format: got 2"]),
        ({"name": "../up"}, ["name: got"]),
        ({"metrics": ["rsme"]}, ["metrics[0]", "'rmse'"]),
        ({"problems": []}, ["problems: got []"]),
        ({"algorithms": []}, ["nothing to run"]),
        ({"algorithms": ["ifhtt"]}, ["algorithms[0]", "did you mean"]),
        ({"algorithms": ["ifhht", "ifhht"]}, ["algorithms[1]", "label 'ifhht'"]),
        (entry(parameters={"psi": 1.5}), ["algorithms[0].parameters.psi: got 1.5", "[0, 1)"]),
        (entry(parameters={"pis": 0.5}), ["algorithms[0].parameters.pis", "'psi'"]),
        (entry(grid={"psi": [0, -1]}), ["algorithms[0].grid.psi[1]: got -1"]),
        (entry(parameters={"rank": [2, 11, 2]}), ["algorithms[0]", "mode 1", "10"]),
        (entry(hints=False), ["algorithms[0]", "rank"]),
        (entry(label="{spi}", grid={"psi": [0]}), ["algorithms[0].label", "'psi'"]),
        (entry(only={"rank": 7}), ["algorithms[0].only", "some problem"]),
        (entry(tune={"rank": list(range(1, 18))}), ["algorithms[0].tune", "17 combinations"]),
        (entry(tune={"psi": [0]}, parameters={"psi": 0}), ["algorithms[0].tune.psi"]),
        (problem(observed=15), ["problems[0].observed: got 15", "(0, 1]"]),
        (problem(observed=1e-6), ["problems[0]", "keeps no entry"]),
        (problem(generator="tuker"), ["problems[0].generator", "'tucker'"]),
        (problem(theta=1), ["problems[0].theta", "unknown key"]),
        (problem(grid={"rank": [2, 9]}), ["problems[0]", "rank=9", "mode 2"]),
        (problem(mask="fibre", mode=3), ["mode is 3"]),
        (problem(grid={key: list(range(1, 100)) for key in ("rank", "noise", "trials")}), ["over 100000"]),
        ({"problems": {"path": "no.npy", "observed": 0.5, "source": "the shop"}}, ["no.npy", "the shop"]),
    ],
)
def test_a_bad_config_is_refused_before_any_work(cli, tmp_path, keys, words):
    good = write_config(tmp_path, "good")
    bad = tmp_path / "bad.json"
    bad.write_text(json.dumps(json.loads(good.read_text()) | keys))
    message = cli("run", good, bad, expect=2).stderr
    assert all(word in message for word in ["bad.json", *words]), message
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"trials": 1,\n "seed": }', "line 2"),
        ('{"problems": [{}, {"rank": 1, "rank": 2}]}', "problems[1].rank: the key appears twice"),
        ("[" * 100000, "nested more than 64"),
        ("", "not valid JSON"),
        ("[]", "expected an object"),
    ],
    ids=["syntax", "twice", "deep", "empty", "array"],
)
def test_bad_json_is_refused_with_its_place(cli, tmp_path, text, words):
    (tmp_path / "bad.json").write_text(text)
    assert words in cli("run", "bad.json", expect=2).stderr


@pytest.mark.parametrize(
    "options",
    [
        "--shard 2/2",
        "--shard 1",
        "--jobs 0",
        "--trials -1",
        "--external mine",
        "--set spi=1",
        "--problem rank=9",
    ],
)
def test_a_bad_option_is_named(cli, tmp_path, options):
    assert options.split()[0] in cli("run", write_config(tmp_path), *options.split(), expect=2).stderr


def test_a_config_as_windows_saves_it_gives_the_same_result(cli, tmp_path):
    config = write_config(tmp_path)
    cli("run", config)
    text = "// a comment\n" + json.dumps(json.loads(config.read_text()), indent="\t")
    config.write_text(text, encoding="utf-8-sig", newline="\r\n")
    cli("run", config, "--out", "windows")
    assert numbers(records(tmp_path, "windows")) == numbers(records(tmp_path))


def test_grids_rows_cases_and_hints(cli, tmp_path):
    problems = TUCKER | {
        "rows": [{"rank": 2}, {"rank": 3, "trials": 1}],
        "grid": {"observed": [0.5, 0.7]},
        "hints": {"rank_bound": {"times": 1.5}},
    }
    cases = [{"when": {"rank": 3}, "parameters": {"gamma": 0.5}}]
    algorithms = [
        {"name": "ifhht", "label": "psi {psi}", "grid": {"psi": [0, 0.5]}, "origin": "published"},
        {"name": "ifhst", "only": {"observed": 0.7}, "cases": cases, "from_truth": "gamma"},
    ]
    cli("run", write_config(tmp_path, problems=problems, algorithms=algorithms))
    found = {(trial["problem"], trial["label"], trial["trial"]): trial for trial in records(tmp_path)}
    assert len(found) == 15
    bounded = found["rank=3 observed=0.5", "psi 0.5", 0]
    assert (bounded["hints"], bounded["from_truth"], bounded["origin"]) == (
        {"rank_bound": 4},
        ["rank"],
        "published",
    )
    assert np.all(np.equal(bounded["parameters"]["rank"], 4))
    assert bounded["parameters"]["max_iterations"] == 30
    special = found["rank=3 observed=0.7", "ifhst", 0]
    assert (special["parameters"]["gamma"], special["from_truth"], special["origin"]) == (
        0.5,
        ["gamma"],
        "given",
    )
    plain = found["rank=2 observed=0.7", "ifhst", 1]
    assert plain["origin"] == "default"
    assert not {"hints", "from_truth"} & plain.keys()


def test_an_instance_depends_on_its_problem_the_seed_and_the_trial_alone(cli, tmp_path):
    def instances(name, **keys):
        cli("run", write_config(tmp_path, name, algorithms=["mean"], **keys))
        return {
            (trial["instance"], trial["mask_hash"], *trial["probes"])
            for trial in records(tmp_path, name=name)
        }

    plain = instances("plain")
    respelt = dict(reversed(TUCKER.items())) | {
        "noise": 0,
        "name": "x{rank}",
        "grid": {"rank": [3, [2, 2, 2]]},
    }
    assert len(plain) == 2
    assert plain < instances("respelt", problems=respelt)
    assert not plain & instances("seeded", seed=1)


def test_tuning_finds_the_rank_and_never_sees_the_scored_entries(cli, tmp_path):
    random = np.random.default_rng(1)
    truth = random.normal(size=(30, 3)) @ random.normal(size=(3, 25)) + 0.05 * random.normal(size=(30, 25))
    mask = random.random(truth.shape) < 0.6
    np.save(tmp_path / "mask.npy", mask)
    np.save(tmp_path / "truth.npy", truth)
    np.save(tmp_path / "poisoned.npy", np.where(mask, truth, 1e6))
    problems = {"mask_path": "mask.npy", "grid": {"path": ["truth.npy", "poisoned.npy"]}}
    cli("run", write_config(tmp_path, problems=problems, trials=1, **entry(tune={"rank": [1, 3, 12]})))
    clean, poisoned = records(tmp_path)
    for trial in (clean, poisoned):
        assert np.all(np.equal(trial["parameters"]["rank"], 3))
        assert (trial["origin"], trial["work"]["candidates"]) == ("validated", 3)
    assert clean["metrics"]["hidden"]["error"] < 0.1 < poisoned["metrics"]["hidden"]["error"]


def test_a_file_is_checked_found_and_previewed(cli, tmp_path):
    (tmp_path / "sets").mkdir()
    np.save(tmp_path / "sets/cube.npy", np.random.default_rng(2).random((3, 400, 20)))
    fields = {"path": "cube.npy", "axes": [1, 2, 0], "observed": 0.5, "preview": True, "checksum": "0"}
    config = write_config(tmp_path, problems=fields, algorithms=["mean"])
    message = cli("run", config, "--data", "sets", expect=2).stderr
    fields["checksum"] = re.search(r"checksum (\w{16})", message)[1]
    cli("run", write_config(tmp_path, problems=fields, algorithms=["mean"]), env={"LACUNA_DATA": "sets"})
    assert records(tmp_path)[0]["coordinates"]["shape"] == [400, 20, 3]
    assert len(list(tmp_path.glob("runs/demo/previews/*.png"))) == 3


def test_the_published_traffic_masks(cli, tmp_path, data_folder):
    """A solver that answers 0 has a hidden RMSE that NumPy can work out from the published recipe."""
    truth = pytest.importorskip("scipy.io").loadmat(data_folder / "hangzhou-metro/tensor.mat")["tensor"]
    truth = truth.transpose(0, 2, 1).astype(float)
    draw = lambda *shape: np.random.RandomState(1000).rand(*shape) <= 0.3  # noqa: E731
    hidden = {
        "random": (draw(80, 108, 25), 62659),
        "fibre": (draw(80, 1, 25), 63648),
        "blackout": (draw(450).repeat(6).reshape(25, 108).T[None], 68878),
    }
    problems = {"path": "hangzhou-metro/tensor.mat", "missing": 0, "axes": [0, 2, 1], "observed": 0.7}
    problems |= {"numpy_seed": 1000, "grid": {"mask": list(hidden)}}
    np.save(tmp_path / "zeros.npy", np.zeros(truth.shape))
    (tmp_path / "zero.sh").write_text('cp zeros.npy "$1/estimate.npy"')
    config = write_config(tmp_path, problems=problems, trials=1, metrics="rmse", algorithms=[])
    cli("run", config, "--external", "zero=sh zero.sh", "--data", data_folder)
    for trial, (mask, count) in zip(records(tmp_path), hidden.values(), strict=True):
        scored = truth[mask & (truth != 0)]
        assert scored.size == count
        assert trial["metrics"]["hidden"]["rmse"] == pytest.approx(np.sqrt(np.mean(scored**2)), rel=1e-7)


def test_the_schema_is_current(cli, repository):
    stored = (repository / "experiments/schema.json").read_text()
    assert cli("schema").stdout == stored, "run: lacuna schema > experiments/schema.json"


def test_the_schema_takes_the_shipped_configs_and_no_misspelt_one(cli, repository):
    jsonschema = pytest.importorskip("jsonschema")
    validator = jsonschema.Draft7Validator(json.loads(cli("schema").stdout))
    for path in [*repository.glob("experiments/*/*.json"), *repository.glob("examples/*.json")]:
        validator.validate(json.loads(path.read_text()))
    assert not validator.is_valid(entry(parameters={"psi": 1}))
    assert not validator.is_valid(problem(obsreved=0.5))
