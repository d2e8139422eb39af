"""Tables with one row for each entry."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

SENSORS, DAYS, HOURS = ["s2", "S10"], ["Mon", "Tue", "Fri"], [8, 9, 10, 11]
TRUTH = np.arange(24.0).reshape(2, 3, 4) + 100
ROWS = [
    f"{s},{d},{h},{v:.0f}"
    for (s, d, h), v in zip(itertools.product(SENSORS, DAYS, HOURS), TRUTH.flat, strict=True)
]
NAMED = ["--axes", "sensor,day,hour", "--value", "count"]


def table(rows, header="sensor,day,hour,count"):
    return "\n".join([header, *rows]) + "\n"


def keys_of(text):
    return [line.rsplit(",", 1)[0] for line in text.splitlines()]


@pytest.mark.parametrize("options", [NAMED, NAMED[:2], NAMED[2:], [], ["--axes", "Sensor,2,HOUR"]])
def test_keys_become_axes_in_any_order_of_rows(tables, options):
    rows = [*ROWS[:5], "s2,Tue,9,NA", *ROWS[7:]]
    np.random.default_rng(0).shuffle(rows)
    expected = TRUTH.copy()
    expected[0, 1, 1:3] = np.nan
    assert_array_equal(tables.read(table(rows), *options), expected)


def test_the_axes_come_in_the_order_named(tables):
    assert_array_equal(tables.read(table(ROWS), "--axes", "hour,sensor,day"), TRUTH.transpose(2, 0, 1))


@pytest.mark.parametrize(
    "rows", [ROWS, ROWS[::-1], ROWS[12:] + ROWS[:12], np.reshape(ROWS, (2, 3, 4)).T.ravel().tolist()]
)
def test_absent_rows_are_added_in_the_tables_own_order(tables, rows):
    written = tables.fill(table(rows[1:6] + rows[8:-1]))
    assert keys_of(written) == keys_of(table(rows))
    assert set(rows[1:6] + rows[8:-1]) < set(written.splitlines())
    assert np.isfinite(tables.read(written)).all()


def test_several_value_columns_make_one_more_axis(tables):
    text = table([row + ",7,ok" for row in ROWS], "sensor,day,hour,count,speed,state")
    assert_array_equal(tables.read(text, *NAMED[:2]), np.stack([TRUTH, np.full_like(TRUTH, 7)], axis=-1))
    assert_array_equal(tables.read(text, *NAMED), TRUTH)


def test_one_number_is_one_key_however_it_is_written(tables):
    assert_array_equal(tables.read(table(["s2,Mon,08.0,100", *ROWS[1:]]), *NAMED), TRUTH)


@pytest.mark.parametrize(
    ("rows", "options", "parts"),
    [
        ([*ROWS, "s2,Mon,10,5"], NAMED, ["line 4 and line 26", "sensor s2, day Mon, hour 10", "duplicate"]),
        ([*ROWS, "s2,Mon,10,"], [], ["line 4 and line 26"]),
        ([",Mon,8,1", *ROWS[1:]], NAMED, ["line 2", "blank"]),
        (["S2,Mon,8,1", *ROWS[1:]], NAMED, ["line 2", "line 3", "letter case"]),
        (ROWS, ["--axes", "sensr,day"], ["did you mean 'sensor'"]),
        (ROWS, ["--axes", "sensor,count", "--value", "count"], ["twice"]),
    ],
)
def test_refusals(tables, rows, options, parts):
    message = tables.refusal(table(rows), *options)
    assert all(part in message for part in parts), message


def test_a_sparse_table_names_duplicates_too(tables):
    rows = [f"u{i},i{i},3" for i in range(3000)] + ["u7,i7,4"]
    assert "line 9 and line 3002" in tables.refusal(table(rows, "user,item,rating"), "--value", "rating")
