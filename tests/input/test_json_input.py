"""JSON Lines."""

import datetime as dt
import json
import random
from decimal import Decimal

import pytest

ROWS = [{"id": 1, "s": 'é"\\\n😀', "o": {"l": [1.5, None]}}, {"id": 2, "s": "", "o": None}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
SAVED = {
    "clean": LINES,
    "escapes": "\n".join(map(json.dumps, ROWS)),
    "byte-order mark and CRLF": "\ufeff" + LINES.replace("\n", "\r\n"),
    "blank lines": "\n" + LINES.replace("\n", "\n \n"),
    "pretty": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "array": json.dumps(ROWS, indent=1),
    "keys missing and reordered": json.dumps(ROWS[0]) + '\n{"s": "", "id": 2}',
}


@pytest.mark.parametrize("form", SAVED)
def test_each_form_gives_the_clean_table(read, save, form):
    assert read(save("t.jsonl", SAVED[form])).to_pylist() == ROWS


@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        ("1", "2.5", [1.0, 2.5]),
        ("1", str(2**64), [Decimal(1), Decimal(2**64)]),
        ("0.5", str(2**53 + 1), [Decimal("0.5"), Decimal(2**53 + 1)]),
        ("1", '"007"', ["1", "007"]),
        ("1.5", '"Infinity"', [1.5, float("inf")]),
        ("1.5", "-Infinity", [1.5, float("-inf")]),
        ('"2024-01-01"', "null", ["2024-01-01", None]),
        ("null", "[true]", [None, [True]]),
        ("[]", '{"a": 1}', ["[]", '{"a": 1}']),
        ("{}", "{}", ["{}", "{}"]),
        ('{"a":1}', '{"b":"x"}', [{"a": 1, "b": None}, {"a": None, "b": "x"}]),
    ],
)
def test_the_last_value_counts_as_much_as_the_first(read, save, usual, odd, expected):
    path = save("t.json", f'{{"v":{usual}}}\n' * 70_000 + f'{{"v":{odd}}}\n')
    column = read(path, "--conf", "spark.sql.files.maxPartitionBytes=64k")["v"]
    values = [column[0].as_py(), column[70_000].as_py()]
    assert [(value, type(value)) for value in values] == [(value, type(value)) for value in expected]


@pytest.mark.parametrize("indent", [None, 0])
def test_rows_survive_every_window_and_chunk_boundary(read, save, indent):
    generator = random.Random(2)
    rows = [
        {"id": index, "l": [{"s": "😀\n" * generator.randrange(9), "n": [index] * (index % 3)}] * (index % 4)}
        for index in range(20_000)
    ]
    path = save("t.json", "\n".join(json.dumps(row, indent=indent) for row in rows))
    for split_size in ["16k", "128m"]:
        assert read(path, "--conf", f"spark.sql.files.maxPartitionBytes={split_size}").to_pylist() == rows


def test_a_schema_gives_types_that_json_lacks(read, save):
    path = save("t.json", '{"M": {"1": "a"}, "day": "2024-01-31", "b": "AP8=", "other": 1}')
    table = read(path, "--schema", "m MAP<INT, STRING>, day DATE, b BINARY, absent INT")
    assert table.to_pylist() == [
        {"M": [(1, "a")], "day": dt.date(2024, 1, 31), "b": b"\0\xff", "other": 1, "absent": None}
    ]


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ('{"a": "cu', "cut short"),
        ('{"a": 1,}', "expected a key"),
        ('{"a": tru}', "expected a value"),
        ('{"a": 1, "a": 2}', "twice"),
        ('{"a": "\\ud800"}', "whole character"),
        ("7\n", "expected an object"),
    ],
)
def test_a_broken_row_is_named_by_line(read, save, last, cause):
    message = read.error(save("t.json", '{"a": 1}\n' * 30_000 + last))
    assert all(word in message for word in ["t.json", "line 30,001", cause])


def test_an_array_that_is_cut_between_rows_fails(read, save):
    assert "cut short" in read.error(save("t.json", '[{"a": 1},\n{"a": 2}\n'))
