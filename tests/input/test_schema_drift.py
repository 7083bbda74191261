"""Files of one table whose schemas differ, and the limits on schemas."""

from decimal import Decimal

import pyarrow as pa
import pytest


def test_columns_are_united_by_name_at_every_depth(read, save, tmp_path):
    save("a.parquet", {"id": [1], "s": [{"x": 1}], "l": [[{"p": "a"}]]})
    save("b.parquet", {"new": ["n"], "L": [[{"q": 2, "P": "b"}]], "s": [{"y": True}], "ID": [2]})
    assert read(tmp_path).to_pylist() == [
        {"id": 1, "s": {"x": 1, "y": None}, "l": [{"p": "a", "q": None}], "new": None},
        {"id": 2, "s": {"x": None, "y": True}, "l": [{"p": "b", "q": 2}], "new": "n"},
    ]


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        (pa.array([-1], pa.int8()), pa.array([2**40]), pa.int64()),
        (pa.array([2**32 - 1], pa.uint32()), pa.array([-1], pa.int32()), pa.int64()),
        (pa.array([2**64 - 1], pa.uint64()), pa.array([-1]), pa.decimal128(20, 0)),
        (pa.array([0.1], pa.float32()), pa.array([0.1]), pa.float64()),
        (pa.array([2**31 - 1], pa.int32()), pa.array([0.5], pa.float32()), pa.float64()),
        (pa.array([Decimal("123.4")]), pa.array([Decimal("0.001")]), pa.decimal128(6, 3)),
        (pa.array([2**62]), pa.array([Decimal("0.5")]), pa.decimal128(20, 1)),
        (
            pa.array([1], pa.timestamp("ms", "UTC")),
            pa.array([1], pa.timestamp("us", "UTC")),
            pa.timestamp("us", "UTC"),
        ),
        (pa.nulls(1), pa.array([[1]]), pa.list_(pa.int64())),
        (
            pa.array([[(1, 2)]], pa.map_(pa.int8(), pa.int8())),
            pa.array([[(2**40, 3)]], pa.map_(pa.int64(), pa.int16())),
            pa.map_(pa.int64(), pa.int16()),
        ),
    ],
)
def test_types_widen_without_loss(read, save, tmp_path, first, second, merged):
    save("a.parquet", {"v": first})
    save("b.parquet", {"v": second})
    column = read(tmp_path)["v"]
    assert column.type == merged
    assert column.to_pylist() == first.to_pylist() + second.to_pylist()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([2**53 + 1], [0.5]),
        ([1], ["1"]),
        ([{"x": 1}], [{"x": "1"}]),
        (pa.array([1], pa.timestamp("us")), pa.array([1], pa.timestamp("us", "UTC"))),
    ],
)
def test_types_that_cannot_meet_name_the_column_and_both_files(read, save, tmp_path, first, second):
    save("0.parquet", {"other": [1]})
    files = [save("a.parquet", {"price": first}), save("b.parquet", {"price": second})]
    assert all(str(word) in read.error(tmp_path) for word in [*files, "price"])


def test_a_schema_settles_a_conflict_but_never_rounds(read, save, tmp_path):
    save("a.parquet", {"v": [2**53 + 1]})
    save("b.parquet", {"v": [0.5]})
    assert read(tmp_path, "--schema", "v STRING")["v"].to_pylist() == [str(2**53 + 1), "0.5"]
    assert "a.parquet" in read.error(tmp_path, "--schema", "v DOUBLE")
    assert "b.parquet" in read.error(tmp_path, "--schema", "v BIGINT")
    assert "no column 'w'" in read.error(tmp_path, "--schema", "v STRING, w INT")


def test_schemas_past_the_limits_are_refused(read, save):
    deep = pa.int8()
    for _ in range(65):
        deep = pa.struct({"s": deep})
    assert "64 levels" in read.error(save("deep.parquet", {"v": pa.nulls(1, deep)}, store_schema=False))
    assert "64 levels" in read.error(save("deep.json", '{"a":' * 100_000))
    assert "20,000 columns" in read.error(save("wide.csv", ",".join(f"c{i}" for i in range(20_001))))
    assert "20,000 columns" in read.error(
        save("wide.json", "".join(f'{{"k{i}":1}}\n' for i in range(20_001)))
    )
    assert "64 MiB" in read.error(save("long.csv", b'a,b\n1,2\n3,"' + b"x" * 70_000_000)).replace(".0", "")
