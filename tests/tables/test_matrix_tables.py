"""A matrix as people and spreadsheets save it."""

import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

NAN = np.nan
MATRIX = [[1.5, NAN, 30], [-4, 5.25, 1200.5], [7, 8, NAN]]
BODY = "1.5,,30\n-4,5.25,1200.5\n7,8,\n"
LABELLED = "x,1.5,,30\ny,-4,5.25,1200.5\nz,7,8,\n"
DATED = "2024-01-01,1.5,,30\n2024-01-02,-4,5.25,1200.5\n2024-01-03,7,8,\n"
INDEXED = "0,1.5,,30\n1,-4,5.25,1200.5\n2,7,8,\n"
HEADED = "a,b,c\n" + BODY
FULL = "name,a,b,c\n" + LABELLED

SPELLINGS = {
    "bare": BODY,
    "header": HEADED,
    "labels": LABELLED,
    "dates": DATED,
    "both": FULL,
    "blank corner": ",a,b,c\n" + LABELLED,
    "R's header": '"a" "b" "c"\n"1" 1.5 NA 30\n"2" -4 5.25 1200.5\n"3" 7 8 NA\n',
    "pandas' index": ",a,b,c\n" + INDEXED,
    "pandas' index and columns": ",0,1,2\n" + INDEXED,
    "pandas' columns": "0,1,2\n" + BODY,
    "id column": "Sample ID,a,b,c\n" + INDEXED,
    "years": "country,2019,2020,2021\n" + LABELLED,
    "years alone": "2019,2020,2021\n" + BODY,
    "wavelengths": "sample,400.5,410.2,425\n" + LABELLED,
    "wavelengths with units": "400nm,410nm,420nm\n" + BODY,
    "sensor numbers": "when,773,12,509\n" + DATED,
    "semicolons": FULL.replace(",", ";"),
    "decimal commas": FULL.replace(",", ";").replace(".", ","),
    "bare decimal commas": BODY.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'a,b,c\n"1,5",,30\n-4,"5,25","1200,5"\n7,8,\n',
    "thousands commas": HEADED.replace("1200.5", '"1,200.5"'),
    "thousands points": "a;b;c\n1,5;;30\n-4;5,25;1.200,5\n7;8;\n",
    "thousands spaces": "a;b;c\n1,5;;30\n\u22124;5,25;1\u00a0200,5\n7;8;\n",
    "tabs": FULL.replace(",", "\t"),
    "bars": FULL.replace(",", "|"),
    "aligned": "  1.5   NaN     30\n -4     5.25  1200.5\n  7     8      nan\n",
    "padded": FULL.replace(",", " , "),
    "units": "a,b,c\n1.5%,,$30\n-4%,5.25 kg,$1200.5\n7%,8 kg,\n",
    "quotes": '"the\r\nname","a, ""b""",b,c\n"x\ny","1.5","","30"\n5" pipe,-4,5.25,1200.5\nz,7,8,\n',
    "Windows": "\ufeff" + HEADED.replace("\n", "\r\n"),
    "bare Windows": "\ufeff" + BODY.replace("\n", "\r\n"),
    "old Mac": FULL.replace("\n", "\r"),
    "doubled returns": FULL.replace("\n", "\r\r\n"),
    "no last line end": FULL[:-1],
    "sep line": "sep=;\n" + FULL.replace(",", ";"),
    "title": "Pump room, March\n\n" + FULL,
    "padded title": "Pump room,,,\n,,,\n" + FULL,
    "title without a header": "Pump room\n" + BODY,
    "title above years": "Output,,,\n,,,\ncountry,2019,2020,2021\n" + LABELLED,
    "comments": "# a,b,c\n# by logger 7\n" + BODY,
    "details": "Site,North,,\nSerial,1234,,\n,,,\ntime,a,b,c\n" + DATED,
    "units row": "time,a,b,c\n,m/s,-,kg\n" + DATED,
    "group names": "Details,Values,,\nname,a,b,c\n" + LABELLED,
    "empty rows": "\n" + FULL.replace("\ny", "\n\n,,,\n  \ny") + ",,,\n\n",
    "empty last columns": FULL.replace("\n", ",,\n"),
    "bare last column": BODY.replace("\n", ",\n"),
    "offset": "\n" + "".join("," + line + "\n" for line in FULL.splitlines()),
    "remarks": "a,b,c,Remarks\n1.5,,30,\n-4,5.25,1200.5,cleaned\n7,8,\n",
    "totals and a footnote": FULL + "Total,4.5,13.25,1230.5\n,,,\nSource: the logger,,,\n",
    "repeated header": FULL.replace("\nz", "\nname,a,b,c\nz"),
    "markers": "a,b,c\n1.5,nA,30\n-4,5.25,1200.5\n7,8,#n/a\n",
    "more markers": "1.5,NAN,30\n-4,5.25,1200.5\n7,8,#DIV/0!\n",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_is_the_same_matrix_and_comes_back_filled(tables, text):
    assert_array_equal(tables.read(text), MATRIX)
    filled = tables.read(tables.fill(text))
    assert np.isfinite(filled).all()
    assert_array_equal(np.where(np.isnan(MATRIX), NAN, filled), MATRIX)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(tables, encoding):
    assert_array_equal(tables.read(FULL.replace("a,", "\u00b0C,").encode(encoding)), MATRIX)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2,3,4\n2,4,,8\n3,6,9,12\n", [[1, 2, 3, 4], [2, 4, NAN, 8], [3, 6, 9, 12]]),
        (",2,3\n4,5,6\n9,8,7\n", [[NAN, 2, 3], [4, 5, 6], [9, 8, 7]]),
        ("a,1,2,3\nb,2,,6\n", [[1, 2, 3], [2, NAN, 6]]),
        ("1,,3\n,,\n4,,6\n", [[1, NAN, 3], [NAN] * 3, [4, NAN, 6]]),
        ("a,b,c\n1,2,\n3,4,\n", [[1, 2, NAN], [3, 4, NAN]]),
        ("n,a,b\nx,1,2\ny,3,4\nz,,\n", [[1, 2], [3, 4], [NAN, NAN]]),
        ('a,b\n987,"1,234"\n"12,000",5\n', [[987, 1234], [12000, 5]]),
        ("a;b\n1,250;2,500\n3,125;4,750\n", [[1.25, 2.5], [3.125, 4.75]]),
        ("level\n1\n\n3\n", [[1], [NAN], [3]]),
    ],
)
def test_data_are_not_taken_for_headers_or_spacing(tables, text, expected):
    assert_array_equal(tables.read(text), expected)


def test_options_override_what_is_detected(tables):
    assert_array_equal(tables.read("5,1,3\n" + BODY, "--header", "yes"), MATRIX)
    assert_array_equal(tables.read("0,1,2\n" + BODY, "--header", "no"), [[0, 1, 2], *MATRIX])
    assert_array_equal(tables.read(INDEXED, "--row-labels", "yes"), MATRIX)
    assert_array_equal(tables.read("k,a,b,c\n" + INDEXED, "--keep", "K"), MATRIX)
    assert tables.read("id,a,b,c\n" + INDEXED, "--row-labels", "no").shape == (3, 4)
    assert_array_equal(
        tables.read("a;b\n987;1.234\n1.500;5\n", "--decimal", "comma"), [[987, 1234], [1500, 5]]
    )
    marked = "a;b;c\n1,5;err;30\n-4;5,25;1200,5\n7;8;-999,9\n"
    assert_array_equal(tables.read(marked, "--missing", "ERR", "--missing=-999,9"), MATRIX)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", ["line 3 has 2 cells", "3 columns"]),
        ("a,b,c\n1,2,3\n4,5,6,7\n", ["line 3 has 4 cells"]),
        ("1,2,3\n4,5\n", ["line 2 has 2 cells"]),
        ("time,a\n2024-01-01,1,5\n2024-01-02,2,5\n", ["line 2 has 3 cells"]),
        ("a,b\n1,2\n3,-Inf\n", ["line 3", "column b", "infinite"]),
        ("a,b\n1,2\n3,1e999\n", ["line 3", "infinite"]),
        ("a,b\n1,2\n3,ERR\n5,6\n", ["line 3, column 2 ('b')", "--missing='ERR'"]),
        ("1,ERR,3\n4,5,6\n7,8,9\n", ["line 1, column 2"]),
        ("ERR,2.5,3\n4,5,6\n7,8,9\n", ["line 1, column 1"]),
        ("n,a\nx,1\ny,ERR\nz,3\nw,4\n", ["line 3, column 2"]),
        ("n,a,b,c\nw,ERR,,30\nx,4,5,6\ny,7,8,\nz,2,9,1\n", ["line 2, column 2"]),
        ("a,b\n1,2\n3,4%\n5,6\n", ["line 3", "'4%'"]),
        ("a,b\n1,1+2i\n3,2-1i\n", ["line 2", "complex"]),
        ("a;b;c\n1.5;2.5;3,5\n4.5;5.5;6,5\n", ["line 2, column 3", "decimal point"]),
        ("a;b\n987;1.234\n1.500;5\n", ["line 2", "'1.234'", "--decimal"]),
        ("1,2,3,4\n5,1,,2\n2,5,1,4\n", ["line 1", "--header"]),
        ('n,a\nx,1\n"y,2\nz,3\n"w",4\n', ["line 3", "quote"]),
        ("", ["empty"]),
        ("a,b,c\n", ["no rows of data"]),
        ("PK\x03\x04", ["workbook"]),
    ],
)
def test_refusals_name_the_place_and_the_cause(tables, text, parts):
    message = tables.refusal(text)
    assert all(part in message for part in parts), message


def test_only_the_gaps_change(tables):
    text = '\ufeffsep=;\r\nTitle\r\n\r\n"=n";a;b\r\n"x;\n""y""";2,00;{}\r\n+z; 2,0E+0 ;"2"\r\nTotal;4;2\r\n'
    assert tables.fill(text.format("NA")) == text.format("2")


def test_a_gap_that_stays_is_never_a_number(tables):
    assert tables.fill("a,b\n1,NA\n2,-9\n", "--missing=-9") == "a,b\n1,NA\n2,NaN\n"


def test_the_extension_switches_between_tabs_and_commas(tables):
    assert tables.fill("n\ta\tb\nx,y\t2\t2\nz\t\t2\n", name="in.tsv") == 'n,a,b\n"x,y",2,2\nz,2,2\n'
    assert tables.fill("n\ta\nx\t2,5\n", name="in.tsv") == "n;a\nx;2,5\n"
    assert tables.fill('n,a\n"x,y",2\n', output="out.tsv") == 'n\ta\n"x,y"\t2\n'


@pytest.mark.parametrize(
    "mask", ["1,0,1\n1,1,1\n1,1,0\n", "n,a,b,c\nx,True,False,True\ny,TRUE,true,True\nz,True,True,False\n"]
)
def test_a_mask_is_a_table_too(tables, tmp_path, mask):
    (tmp_path / "mask.csv").write_text(mask)
    assert_array_equal(
        tables.read(FULL.replace(",,", ",9,").replace(",\n", ",9\n"), "--mask", "mask.csv"), MATRIX
    )


@pytest.mark.parametrize("seed", range(20))
def test_random_tables_of_pythons_csv_module_come_back(tables, seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=random.integers(3, 9, 2)) * 10.0 ** random.integers(-20, 20)
    gaps = random.random(values.shape) < 0.2
    gaps[0] = gaps[:, 0] = False
    words = ["w" + "".join(random.choice(list('ab ,;\t"\n=1'), 6)) + "w" for _ in range(20)]
    rows = [words[: values.shape[1] + 1]]
    rows += [
        [word, *np.where(gap, "", list(map(repr, row.tolist())))]
        for word, row, gap in zip(words[10:], values, gaps, strict=False)
    ]
    dialect = {"delimiter": ",;"[seed % 2], "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL][seed % 3 == 0]}
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    assert_array_equal(tables.read(text.getvalue()), np.where(gaps, NAN, values))
    written = np.array(list(csv.reader(io.StringIO(tables.fill(text.getvalue()), newline=""), **dialect)))
    assert_array_equal(np.where(np.array(rows) == "", "", written), rows)
    assert (written != "").all()
