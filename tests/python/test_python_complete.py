import json
import pickle
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.sparse.csgraph import connected_components

import lacuna

ALS = {"algorithm": "als", "rank": 2}


def problem(*shape):
    """A rank-2 array, and the same with 40% of it NaN."""
    random = np.random.default_rng(1)
    terms = np.ones(2)
    for length in shape:
        terms = terms[..., None, :] * random.standard_normal((length, 2))
    truth = terms.sum(axis=-1)
    return truth, np.where(random.random(shape) < 0.6, truth, np.nan)


def error(estimate, truth):
    return np.linalg.norm(np.asarray(estimate) - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize("shape", [(40, 30), (16, 12, 9)])
def test_defaults_fill_the_gaps_and_keep_the_rest(shape):
    truth, gaps = problem(*shape)
    before = gaps.copy()
    result = lacuna.complete(gaps)
    assert error(result.data, truth) < 1e-4
    assert np.array_equal(result.data[~np.isnan(gaps)], gaps[~np.isnan(gaps)])
    assert np.array_equal(gaps, before, equal_nan=True)
    assert result.summary["algorithm"] == "auto"


def test_agrees_with_the_command_line(cli, tmp_path):
    _, gaps = problem(16, 12, 9)
    np.save(tmp_path / "in.npy", gaps)
    options = ["--algorithm=ifhht", "--set=rank=2,3,2", "--set=psi=0.5", "--threads=1", "--summary=s.json"]
    cli("complete", "in.npy", "-o", "out.npy", *options)
    result = lacuna.complete(gaps, "ifhht", rank=np.array([2, 3, 2]), psi=np.float32(0.5), threads=1)
    assert np.array_equal(result.data, np.load(tmp_path / "out.npy"))
    assert result.summary["iterations"] == json.loads((tmp_path / "s.json").read_text())["iterations"]


def test_memory_layout_and_type_change_nothing():
    gaps = np.round(100 * problem(40, 30)[1])
    expected = lacuna.complete(gaps, **ALS).data
    strided = np.repeat(gaps, 2, axis=1)[:, ::2]
    with_none = np.where(np.isnan(gaps), None, gaps)
    backwards = gaps[::-1, ::-1].copy()[::-1, ::-1]
    for variant in (
        np.asfortranarray(gaps),
        gaps.astype(">f4"),
        strided,
        backwards,
        gaps.tolist(),
        with_none,
    ):
        assert np.array_equal(lacuna.complete(variant, **ALS).data, expected)


def test_what_lies_under_a_mask_is_never_read():
    gaps = np.round(100 * problem(40, 30)[1])
    masked = np.ma.masked_equal(np.nan_to_num(gaps, nan=-9999).astype(np.int16), -9999)
    filled = lacuna.complete(masked, **ALS).data
    assert np.ma.isMaskedArray(filled) and not np.ma.is_masked(filled)
    assert np.array_equal(filled, lacuna.complete(gaps, **ALS).data)


@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
def test_sparse_entries_are_the_data_even_when_zero(layout):
    _, gaps = problem(40, 30)
    gaps[0, 0] = 0
    known = np.nonzero(~np.isnan(gaps))
    matrix = scipy.sparse.coo_matrix((gaps[known], known), gaps.shape).asformat(layout)
    assert np.array_equal(lacuna.complete(matrix, **ALS).data, lacuna.complete(gaps, **ALS).data)


def test_a_huge_sparse_matrix_is_never_dense():
    length = 200_000
    rows = np.repeat(np.arange(length), 2)
    columns = (rows + np.tile([0, 1], length)) % length
    result = lacuna.complete(scipy.sparse.coo_matrix((np.full(rows.size, 7.0), (rows, columns))), **ALS)
    assert result.data is None
    assert result.model.predict([[5, 150_000]]) == pytest.approx([7])


def test_a_frame_keeps_its_labels_and_its_text_columns():
    truth, gaps = problem(40, 30)
    frame = pd.DataFrame(gaps, index=pd.date_range("2024-01-01", periods=40)).add_prefix("sensor ")
    frame["sensor 1"] = frame["sensor 1"].astype("Float64")
    frame["sensor 2"] = frame["sensor 2"].astype(object)
    frame.insert(0, "place", [f"p{i}" for i in range(40)])
    frame.insert(5, "time", frame.index)
    filled = lacuna.complete(frame, **ALS).data
    assert filled.index.equals(frame.index) and filled.columns.equals(frame.columns)
    assert filled[["place", "time"]].equals(frame[["place", "time"]])
    assert error(filled.drop(columns=["place", "time"]), truth) < 1e-3


def test_columns_without_gaps_come_back_as_they_were():
    frame = pd.DataFrame(problem(40, 30)[1], index=20 * ["a", "b"]).rename(columns={1: 0})
    frame.insert(2, "id", 2**62 + np.arange(40))
    frame["open"] = frame["id"] % 2 == 0
    filled = lacuna.complete(frame, "interpolate").data
    assert filled[["id", "open"]].equals(frame[["id", "open"]])
    assert filled.columns.equals(frame.columns) and filled.notna().all(axis=None)


def test_advice_names_columns_and_keywords_at_the_callers_line():
    frame = pd.DataFrame(problem(40, 30)[1]).assign(broken=np.nan)
    with pytest.warns(UserWarning) as caught:
        lacuna.complete(frame, **ALS)
    said = " ".join(str(warning.message) for warning in caught)
    assert "broken" in said and 'fallback="mean"' in said and "--" not in said
    assert {warning.filename for warning in caught} == {__file__}


def test_progress_shows_when_asked_for_or_when_a_notebook_waits(capfd, monkeypatch):
    _, gaps = problem(40, 30)
    monkeypatch.setattr(lacuna._complete, "_QUIET_SECONDS", 1e-9)
    lacuna.complete(gaps, **ALS)
    assert capfd.readouterr() == ("", "")
    lacuna.complete(gaps, verbose=True, **ALS)
    assert "40 x 30" in capfd.readouterr().err
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    lacuna.complete(gaps, **ALS)
    assert "iteration 1," in capfd.readouterr().err


def test_a_result_can_be_pickled():
    result = lacuna.complete(problem(40, 30)[1], **ALS)
    copy = pickle.loads(pickle.dumps(result))
    assert np.array_equal(copy.data, result.data) and copy.summary == result.summary
    assert copy.model.predict([[3, 4]]) == result.model.predict([[3, 4]])


def test_chosen_entries_factors_and_a_saved_model_agree(tmp_path):
    truth, gaps = problem(40, 30)
    hidden = np.nonzero(np.isnan(gaps))
    result = lacuna.complete(gaps, at=hidden, **ALS)
    assert error(result.data, truth[hidden]) < 1e-3
    assert result.factors.form == "low-rank"
    left, right = result.factors.arrays.values()
    assert (left @ right.T)[hidden] == pytest.approx(result.data)
    assert np.array_equal(result.model.predict(np.isnan(gaps)), result.data)
    assert result.model.predict([]).size == 0
    result.model.save(tmp_path / "model.npz")
    assert np.array_equal(
        lacuna.load_model(tmp_path / "model.npz").predict(np.transpose(hidden)), result.data
    )


def test_an_empty_column_stays_missing_with_a_warning():
    _, gaps = problem(40, 30)
    gaps[:, 3] = np.nan
    with pytest.warns(UserWarning):
        assert np.isnan(lacuna.complete(gaps, **ALS).data[:, 3]).all()
        filled = lacuna.complete(gaps, fallback="mean", bounds=(-1, None), **ALS).data
    assert filled[np.isnan(gaps)].min() == -1 and filled[np.isnan(gaps)].max() > 1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("shape", [(9, 7), (6, 5, 4), (1, 8, 6), (7, 1, 5), (3, 4, 3, 5)])
def test_the_entries_filled_are_those_that_observations_link(shape):
    random = np.random.default_rng(2)
    starts = np.cumsum([0, *shape])
    slices = np.array(
        [index + starts[mode] for mode, index in enumerate(np.indices(shape)) if shape[mode] > 1]
    )
    for count in range(1, 25):
        known = (random.permutation(np.prod(shape)) < count).reshape(shape)
        links = np.zeros((starts[-1], starts[-1]))
        links[slices[0][known], slices[:, known]] = 1
        groups = connected_components(links, directed=False)[1][slices]
        filled = lacuna.complete(np.where(known, 1.0, np.nan), "mean").data
        assert np.array_equal(~np.isnan(filled), (groups == groups[0]).all(axis=0))


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([[1, 2], [3, None]], {"algorithm": "ifhts"}, "did you mean"),
        ([[1, 2], [3, None]], {"algorithm": "als", "rnak": 1}, "did you mean 'rank'"),
        ([[1, 2], [3, None]], {"algorithm": "als", "rank": 1.5}, "rank"),
        ([[1, 2], [3, None]], {"at": [[0, 2]]}, "within the shape"),
        ([[1, 2], [3, None]], {"at": [[0, 1, 1]]}, "2 indices"),
        ([[1, 2], [3, None]], {"at": [[True, False]]}, "mask has shape"),
        ([[1, 2], [3, None]], {"seed": -1}, "seed"),
        ([[1, np.inf], [3, None]], {}, "finite"),
        ([[1j, 2], [3, np.nan]], {}, "real numbers"),
        ([1, np.nan, 3], {}, "2 to 16 modes"),
        (pd.DataFrame({"a": ["x", "y"]}), {}, "no column of numbers"),
        (pd.DataFrame({"a": [1, "n/a"], "b": [1, 2]}), {}, "column 'a'.*'n/a'"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(x, options, message):
    with pytest.raises(ValueError, match=message):
        lacuna.complete(x, **options)


def test_ctrl_c_stops_an_endless_solve_and_keeps_its_estimate(ctrl_c):
    truth, gaps = problem(40, 30)

    # This thread can only get to its signal if the solve has released the GIL.
    def press_ctrl_c():
        time.sleep(0.3)
        ctrl_c()

    threading.Thread(target=press_ctrl_c).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        lacuna.complete(gaps, tolerance=0, max_iterations=10**9, time_limit=60, **ALS)
    assert caught.value.result.summary["stop_reason"] == "interrupted"
    assert error(caught.value.result.data, truth) < 1e-3
