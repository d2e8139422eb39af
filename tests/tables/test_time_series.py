"""Sheets of timestamps by sensors, and their long form."""

from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from numpy.testing import assert_array_equal

DAILY = ["--time", "time", "--period", "1d"]
START = datetime(2024, 2, 28)
TIMES = [START + timedelta(hours=6 * i) for i in range(16)]
TRUTH = np.arange(32.0).reshape(4, 4, 2).T
ISO = "%Y-%m-%d %H:%M"


def wide(stamps, header="time"):
    return [f"{header},a,b"] + [f"{stamp},{2 * i},{2 * i + 1}" for i, stamp in enumerate(stamps)]


def text(lines, without=()):
    return "".join(line + "\n" for i, line in enumerate(lines, -1) if i not in without)


def stamps_of(table, keys=1):
    return [line.split(",")[:keys] for line in table.splitlines()]


def with_gaps(*rows):
    values = np.arange(32.0).reshape(16, 2)
    values[list(rows)] = np.nan
    return values.reshape(4, 4, 2).T


PLAIN = wide(time.strftime(ISO) for time in TIMES)
NOTATIONS = [
    *[
        (lambda time, form=form: time.strftime(form), [])
        for form in [
            ISO,
            "%Y-%m-%dT%H:%M:%SZ",
            "%Y/%m/%d %H:%M:%S.000",
            "%Y%m%dT%H%M%S",
            "%F %T+05:30",
            '"%F %T UTC"',
        ]
    ],
    *[
        (lambda time, form=form: time.strftime(form), ["--time-format", form])
        for form in ["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d %b %Y %H:%M:%S.%f"]
    ],
    (lambda time: int(time.replace(tzinfo=UTC).timestamp()), []),
    (lambda time: 1000 * int(time.replace(tzinfo=UTC).timestamp()), []),
    (lambda time: f"{(time - datetime(1899, 12, 30)) / timedelta(days=1):.10g}", ["--time-format", "excel"]),
]


@pytest.mark.parametrize(("write", "options"), NOTATIONS)
def test_absent_timestamps_are_added_in_the_sheets_notation(tables, write, options):
    lines = wide(map(write, TIMES))
    assert_array_equal(tables.read(text(lines, {5, 6}), *DAILY, *options), with_gaps(5, 6))
    assert stamps_of(tables.fill(text(lines, {5, 6}), *DAILY, *options)) == stamps_of(text(lines))


@pytest.mark.parametrize(
    "options", [DAILY[:2], DAILY[2:], ["--time", "1", "--period", "24 hours", "--step", "6h"]]
)
def test_either_option_is_enough(tables, options):
    assert_array_equal(tables.read(text(PLAIN), *options), TRUTH)


def test_without_options_the_sheet_is_a_matrix_and_the_option_is_named(tables):
    assert tables.read(text(PLAIN)).shape == (16, 2)
    assert "--time time" in tables.notes(text(PLAIN))


def test_date_and_time_in_two_columns(tables):
    lines = wide((time.strftime("%d.%m.%Y,%H:%M") for time in TIMES), "Date,Time")
    options = ["--time", "Date", "--time-format", "%d.%m.%Y %H:%M"]
    assert_array_equal(tables.read(text(lines, {4}), *options), with_gaps(4))
    assert stamps_of(tables.fill(text(lines, {4}), *options), 2) == stamps_of(text(lines), 2)


def test_partial_days_are_aligned_and_not_extended(tables):
    partial = text(PLAIN, {0, 1, 15})
    assert_array_equal(tables.read(partial, *DAILY), with_gaps(0, 1, 15))
    assert tables.fill(partial, *DAILY) == partial


def test_rows_in_any_order(tables):
    newest_first = PLAIN[:1] + PLAIN[:0:-1]
    assert stamps_of(tables.fill(text(newest_first, {3}), *DAILY)) == stamps_of(text(newest_first))
    shuffled = PLAIN[:1] + np.random.default_rng(0).permutation(PLAIN[1:]).tolist()
    assert_array_equal(tables.read(text(shuffled), *DAILY), TRUTH)
    assert tables.fill(text(shuffled), *DAILY) == text(shuffled)


@pytest.mark.parametrize("seed", range(5))
def test_jitter(tables, seed):
    seconds = np.random.default_rng(seed).integers(-900, 900, 16).tolist()
    lines = wide(time + timedelta(seconds=late) for time, late in zip(TIMES, seconds, strict=True))
    assert_array_equal(tables.read(text(lines, {9}), *DAILY), with_gaps(9))
    assert "\n2024-03-01 06:00:00," in tables.fill(text(lines, {9}), *DAILY)


def test_a_repeated_timestamp_is_reported_and_both_rows_come_back(tables):
    lines = [*PLAIN[:2], "2024-02-28 06:00,2,-9", "2024-02-28 06:00,2.50,3", *PLAIN[3:]]
    options = [*DAILY, "--missing=-9"]
    assert_array_equal(tables.read(text(lines), *options), TRUTH)
    assert tables.fill(text(lines), *options) == text(lines).replace(",-9", ",3")
    notes = tables.notes(text(lines, {7, 8}), *options)
    assert "1 timestamp repeated, first on line 3 and line 4" in notes
    assert "2 timestamps absent, and added to the output: 2024-02-29 12:00 to 2024-02-29 18:00." in notes


def test_offsets_carry_a_series_through_daylight_saving(tables):
    hours = [datetime(2024, 10, 26, tzinfo=UTC) + timedelta(hours=i) for i in range(72)]
    lines = wide(
        time.astimezone(timezone(timedelta(hours=2 if i < 25 else 1))).isoformat()
        for i, time in enumerate(hours)
    )
    assert tables.fill(text(lines), *DAILY) == text(lines)
    assert "repeated" not in tables.notes(text(lines), *DAILY)
    assert stamps_of(tables.fill(text(lines, {3, 50}), *DAILY)) == stamps_of(text(lines))


def test_calendar_months(tables):
    ends = np.arange("2021-02", "2024-02", dtype="datetime64[M]").astype("datetime64[D]") - 1
    for lines in (wide(ends), wide(ends + 1), wide(ends.astype("datetime64[M]"))):
        assert stamps_of(tables.fill(text(lines, {1, 13}), "--time", "time")) == stamps_of(text(lines))
    assert_array_equal(tables.read(text(wide(ends)), "--time", "time"), np.arange(72).reshape(3, 12, 2).T)


def test_weekends_that_are_never_listed_are_not_invented(tables):
    lines = wide(np.busday_offset("2024-01-01", np.arange(20)))
    assert tables.read(text(lines), "--time", "time").shape == (2, 5, 4)
    assert stamps_of(tables.fill(text(lines, {7}), "--time", "time")) == stamps_of(text(lines))


def test_plain_numbers_as_time(tables):
    assert_array_equal(
        tables.read(text(wide(range(1, 17)), {2}), "--time", "time", "--period", "4"), with_gaps(2)
    )


@pytest.mark.parametrize("options", [[], ["--axes", "where", "--value", "level"]])
@pytest.mark.parametrize("names", ["ab", (7, 12)])
@pytest.mark.parametrize("by_sensor", [False, True])
def test_the_long_form(tables, options, names, by_sensor):
    rows = [f"{time},{name},{2 * i + j}" for i, time in enumerate(TIMES) for j, name in enumerate(names)]
    lines = ["time,where,level", *(rows[::2] + rows[1::2] if by_sensor else rows)]
    gaps = {5, 21} if by_sensor else {10, 11}
    assert_array_equal(tables.read(text(lines, gaps), *DAILY, *options), with_gaps(5))
    assert stamps_of(tables.fill(text(lines, gaps), *DAILY, *options), 2) == stamps_of(text(lines), 2)


@pytest.mark.parametrize(
    ("lines", "options", "parts"),
    [
        (
            wide(f"0{day}/02/2024" for day in range(1, 9)),
            [],
            ["line 2", "never guessed", "'%d/%m/%Y' or", "'%m/%d/%Y'"],
        ),
        (
            wide(time.strftime("%d/%m/%Y %H:%M") for time in TIMES),
            [],
            ["Add --time-format '%d/%m/%Y %H:%M'\n"],
        ),
        ([*PLAIN, "2024-02-30 00:00,1,2"], [], ["line 18", "'2024-02-30 00:00'"]),
        ([*PLAIN, ",1,2"], [], ["line 18", "blank"]),
        ([*PLAIN, "2024-03-03 00:00Z,1,2"], [], ["line 18", "offset"]),
        ([*PLAIN, "2042-03-03 00:00,1,2"], [], ["2042-03-03 00:00 (line 18)"]),
        ([*PLAIN, *PLAIN[1:]], [], ["line 2 and line 18", "--axes"]),
        (PLAIN, ["--period", "7h"], ["steps of 6h"]),
        (PLAIN, ["--period", "24"], ["unit"]),
        (PLAIN, ["--period", "soon"], ["--period soon", "1d"]),
        (wide(np.arange(16) / 4 + 45000), ["--period", "1d"], ["--time-format excel"]),
    ],
)
def test_refusals(tables, lines, options, parts):
    message = tables.refusal(text(lines), "--time", "time", *options)
    assert all(part in message for part in parts), message


def test_outages_across_all_sensors_are_filled_well_by_default(tables):
    random = np.random.default_rng(0)
    hours = np.arange(14 * 24)
    truth = 50 + np.outer(20 * np.sin(hours * np.pi / 12), random.uniform(0.5, 1.5, 5))
    noisy = truth + random.normal(size=truth.shape)
    lines = ["time,a,b,c,d,e"]
    lines += [
        f"{START + timedelta(hours=i)}," + ",".join(f"{value:.1f}" for value in row)
        for i, row in enumerate(noisy)
    ]
    outages = [*range(30, 40), *range(120, 144)]
    written = tables.fill(text(lines, outages), *DAILY, algorithm="auto")
    filled = np.loadtxt(written.splitlines(), delimiter=",", skiprows=1, usecols=range(1, 6))
    assert np.sqrt(np.mean((filled - truth)[outages] ** 2)) < 1.5
