"""CSV as people save it."""

import csv
import datetime as dt
import gzip
import io
import random
from decimal import Decimal

import pyarrow as pa
import pytest

CLEAN = "id,name,price,day,ok\n1,Zoë,12.5,2024-01-31,true\n2,,-0.25,2024-02-03,false\n"
ROWS = [
    {"id": 1, "name": "Zoë", "price": 12.5, "day": dt.date(2024, 1, 31), "ok": True},
    {"id": 2, "name": None, "price": -0.25, "day": dt.date(2024, 2, 3), "ok": False},
]


def with_dates(first, second):
    return CLEAN.replace("2024-01-31", first).replace("2024-02-03", second)


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "padded values": CLEAN.replace("12.5", " 12.5 ").replace("name", "name "),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "title": "Sales report\n\n" + CLEAN,
    "padded title": "Sales report,,,,\nExported,2024-03-01,,,\n,,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas in rows": CLEAN.replace("e\n", "e,\n"),
    "quotes": CLEAN.replace("12.5", '"12.5"').replace("name", '"name"').replace("Zoë", '"Zoë"'),
    "every value in quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "capitals": CLEAN.replace("true", "TRUE").replace("false", "False"),
    "exponents": CLEAN.replace("12.5", "1.25E+01"),
    "day first": with_dates("31/01/2024", "03/02/2024"),
    "month first": with_dates("1/31/2024", "2/3/2024"),
    "dots": with_dates("31.01.2024", "03.02.2024"),
    "year first": with_dates("2024/01/31", "2024/02/03"),
    "month names": with_dates("31-Jan-2024", '"February 3, 2024"'),
    "gzip in two members": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_form_gives_the_clean_table(read, save, form):
    assert read(save("t.CSV", SAVED[form])).to_pylist() == ROWS


@pytest.mark.parametrize(
    ("text", "words", "options"),
    [
        (CLEAN.encode("cp1252"), ["line 2", "--encoding"], ["--encoding", "windows-1252"]),
        ("a\nb\n" * 20 + CLEAN, None, ["--header", "41"]),
        (CLEAN.replace(",", "~"), None, ["--delimiter", "~"]),
        (
            CLEAN.split("\n", 1)[1],
            None,
            ["--schema", "id INT, name STRING, price DOUBLE, day DATE, ok BOOLEAN"],
        ),
        (CLEAN + ",,,,\n", None, ["--empty-rows", "skip"]),
    ],
)
def test_options_settle_what_a_file_does_not(read, save, text, words, options):
    path = save("t.csv", text)
    assert read(path, *options).to_pylist() == ROWS
    if words:
        assert all(word in read.error(path) for word in words)


@pytest.mark.parametrize(
    ("text", "option", "value", "first_row"),
    [
        ("d,n\n01/02/2024,1\n", "--date-order", "mdy", [dt.date(2024, 1, 2), 1]),
        ("1,5;2,5\n3,5;4,5\n", "--delimiter", ";", [1.5, 2.5]),
        ("id,2020\n1,5\n2,6\n", "--header", "true", [1, 5]),
        ("ann,red\nbob,red\n", "--header", "false", ["ann", "red"]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(read, save, text, option, value, first_row):
    path = save("t.csv", text)
    assert option in read.error(path)
    assert list(read(path, option, value).to_pylist()[0].values()) == first_row


def test_a_file_without_header_keeps_its_first_row(read, save):
    assert read(save("t.csv", "1,a\n2,b\n")).to_pydict() == {"_c0": [1, 2], "_c1": ["a", "b"]}
    assert "--header" in read.stderr


def test_a_single_column_is_not_taken_for_a_title(read, save):
    assert read(save("t.csv", "genres\nwar|drama\nnoir|crime\n")).to_pydict() == {
        "genres": ["war|drama", "noir|crime"]
    }


def test_rows_of_nulls_are_kept_with_a_notice(read, save):
    assert read(save("t.csv", "a,b\n1,x\n,\n")).to_pydict() == {"a": [1, None], "b": ["x", None]}
    assert "--empty-rows" in read.stderr


def test_files_share_names_and_types(read, save, tmp_path):
    save("a.csv", "id,zip\n1,10115\n")
    save("b.csv", "ZIP;Id;extra\n01067;2;x\n")
    save("c.csv", "3,80331\n")
    save("d.csv", "")
    assert read(tmp_path).to_pydict() == {
        "id": [1, 2, 3],
        "zip": ["10115", "01067", "80331"],
        "extra": [None, "x", None],
    }


def test_a_first_row_that_all_files_share_is_their_header(read, save, tmp_path):
    save("a.csv", "kind,name\nx,name\n")
    save("b.csv", "kind,name\nkind,y\n")
    assert read(tmp_path).to_pydict() == {"kind": ["x", "kind"], "name": ["name", "y"]}


def test_a_schema_never_swaps_named_columns(read, save):
    path = save("t.csv", "a,b\n1,2\n")
    assert read(path, "--schema", "x STRING, y INT").to_pylist() == [{"x": "1", "y": 2}]
    assert read(path, "--schema", "b STRING, a INT").to_pylist() == [{"a": 1, "b": "2"}]
    assert "no column 'c'" in read.error(path, "--schema", "b INT, c INT")


def test_a_schema_may_include_partition_columns(read, save, tmp_path):
    save("p=01/t.csv", "x,y\n")
    assert read(tmp_path, "--schema", "a STRING, b STRING, p INT").to_pylist() == [
        {"a": "x", "b": "y", "p": 1}
    ]


def test_odd_names_become_what_spark_makes_of_them(read, save):
    assert read(save("t.csv", ",a,A,b\n1,2,3,4\n")).column_names == ["_c0", "a1", "A2", "b"]


@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        ("1", "3000000000", [1, 3000000000]),
        ("1", "2.5", [1.0, 2.5]),
        ("1", "007", ["1", "007"]),
        ("1", "+49", ["1", "+49"]),
        ("1", "12E3", ["1", "12E3"]),
        ("1", "NA", ["1", "NA"]),
        ("1", '""', ["1", ""]),
        ("1", '"a\nb"', ["1", "a\nb"]),
        ("1", "9" * 20, [Decimal(1), Decimal("9" * 20)]),
        ("1", "9" * 39, ["1", "9" * 39]),
        ("0.5", "9007199254740993", [Decimal("0.5"), Decimal(9007199254740993)]),
        ("0.5", "0.30000000000000004", [0.5, 0.1 + 0.2]),
        ("0.5", "-inf", [0.5, float("-inf")]),
        ("0.5", "1.0e999", ["0.5", "1.0e999"]),
        ("true", "1", ["true", "1"]),
        ("2024-01-01", "2024-02-30", ["2024-01-01", "2024-02-30"]),
        ("2024-01-01", "2024-01-01 10:00", [dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 1, 10)]),
        ("2024-01-01 10:00", "2024-01-01T10:00Z", ["2024-01-01 10:00", "2024-01-01T10:00Z"]),
        (
            "2024-01-01 10:00",
            "2024-01-01 10:00:00.1234567",
            ["2024-01-01 10:00", "2024-01-01 10:00:00.1234567"],
        ),
        ("", "x", [None, "x"]),
    ],
)
def test_the_last_value_counts_as_much_as_the_first(read, save, usual, odd, expected):
    path = save("t.csv", "k,v\n" + f"1,{usual}\n" * 70_000 + f"1,{odd}\n")
    column = read(path, "--conf", "spark.sql.files.maxPartitionBytes=64k")["v"]
    values = [column[0].as_py(), column[70_000].as_py()]
    assert [(value, type(value)) for value in values] == [(value, type(value)) for value in expected]


def test_declared_types_accept_more_but_never_round(read, save):
    path = save("t.csv", 'a,b,t\n007,"1,234.50",2024-07-01 12:00\nNULL,+2,2024-07-01 1:30:00 PM\n')
    table = read(path, "--schema", "a INT, b DECIMAL(8,2), t TIMESTAMP", "--time-zone", "Europe/Paris")
    assert table.to_pydict() == {
        "a": [7, None],
        "b": [Decimal("1234.50"), Decimal(2)],
        "t": [dt.datetime(2024, 7, 1, 10, tzinfo=dt.UTC), dt.datetime(2024, 7, 1, 11, 30, tzinfo=dt.UTC)],
    }
    assert all(
        word in read.error(path, "--schema", "b INT") for word in ["t.csv", "line 2", "column b", "1,234.50"]
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_splitting_never_cuts_a_quoted_value(read, save, line_end):
    generator = random.Random(1)
    # Values that look like whole rows, so that a wrong guess at a row's start can parse.
    pieces = ["\n7,x\n", '"', "\r\n", ",", "word", "\n", '\n8,"y', "é"]
    rows = [
        [index, "v" + "".join(generator.choices(pieces, k=generator.choice([0, 3, 40])))]
        for index in range(20_000)
    ]
    rows[9_000][1] = "1,a\n" * 100_000
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows([["id", "v"], *rows])
    table = read(save("t.csv", text.getvalue()), "--conf", "spark.sql.files.maxPartitionBytes=16k")
    assert [list(row.values()) for row in table.to_pylist()] == rows


@pytest.mark.parametrize(
    ("last", "cause"), [("3", "1 value"), ('3,"cut', "never closed"), ("3,b,c", "3 values")]
)
def test_a_broken_row_is_named_by_line(read, save, last, cause):
    message = read.error(save("t.csv", "id,v\n" + "1,a\n" * 50_000 + last))
    assert all(word in message for word in ["t.csv", "line 50,002", cause])
