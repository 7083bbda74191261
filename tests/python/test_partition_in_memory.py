"""croupier.partition."""

import datetime
import random
from collections import defaultdict
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pytest

import croupier as cr

ROWS = 70_001


@pytest.fixture(scope="module")
def table():
    """Each way that a column can lie in memory, with nulls, in chunks that start at odd offsets."""
    chance = random.Random(1)

    def column(make, kind):
        pool = pa.array([None, *(make(chance.randrange(1000)) for _ in range(200))], kind)
        return pool.take([chance.randrange(len(pool)) for _ in range(ROWS + 3)])

    def text(n):
        return "é" * (n % 50)

    strings = column(text, pa.string())
    columns = {
        "id": pa.array(range(-3, ROWS)),
        "key": column(lambda n: n % 23, pa.int32()),
        "flag": column(lambda n: n % 2 == 0, pa.bool_()),
        "small": column(lambda n: n % 100, pa.uint8()),
        "money": column(lambda n: Decimal(n) / 100, pa.decimal128(9, 2)),
        "when": column(lambda n: datetime.datetime(2024, 1, 1 + n % 9), pa.timestamp("ns")),
        "odd": column(lambda n: b"%03d" % n, pa.binary(3)),
        "string": strings,
        "large": column(text, pa.large_string()),
        "view": strings.cast(pa.string_view()),
        "codes": strings.dictionary_encode(),
        "list": column(lambda n: [n, None][: n % 3], pa.large_list(pa.int16())),
        "struct": column(lambda n: {"a": text(n)}, pa.struct({"a": pa.string()})),
        "nothing": pa.nulls(ROWS + 3),
    }
    whole = pa.table(columns).slice(3)
    tail = whole.slice(40_005)
    # A chunk with a dictionary and with buffers of its own.
    for name, values in [
        ("codes", tail["string"].dictionary_encode()),
        ("view", tail["string"].cast(pa.string_view())),
    ]:
        tail = tail.set_column(tail.column_names.index(name), name, values)
    return pa.concat_tables([whole.slice(0, 5), whole.slice(5, 0), whole.slice(5, 40_000), tail])


def plain(table):
    for name in "codes", "view":
        table = table.set_column(table.column_names.index(name), name, table[name].cast(pa.string()))
    return table


def ids_of(parts, table):
    """Also checks that each part has the input's types, and its rows' values."""
    whole, found = plain(table).combine_chunks(), []
    for part in map(pa.table, parts):
        part.validate(full=True)
        assert part.schema == table.schema
        assert plain(part) == whole.take(part["id"])
        found.append(part["id"].to_pylist())
    return found


def test_hash_partitions_are_those_of_a_data_frame(table):
    df = cr.Session().createDataFrame(table.select(["id", "key", "view"])).repartition(7, "view", "key")
    expected = [[] for _ in range(7)]
    for number, partition in df.select("id", cr.functions.spark_partition_id()).collect():
        expected[partition].append(number)
    assert ids_of(cr.partition(table, ["view", "key"], 7), table) == expected


@pytest.mark.parametrize("keys", [["key"], ["codes", "flag"]])
def test_a_table_for_each_value_in_order_of_first_appearance(table, keys):
    expected = defaultdict(list)
    for number, key in enumerate(zip(*(table[key].to_pylist() for key in keys), strict=True)):
        expected[key].append(number)
    parts = cr.partition(table, partition_by=keys)
    assert [part.key for part in parts] == list(expected)
    assert ids_of(parts, table) == list(expected.values())


def test_ranges_and_turns(table):
    ranges = ids_of(cr.partition(table, range_by="id DESC", partitions=4), table)
    assert [number for ids in reversed(ranges) for number in ids] == list(range(ROWS))
    assert all(0.2 < len(ids) / ROWS < 0.3 for ids in ranges)
    assert [len(part) for part in cr.partition(table, partitions=3)] == [23334, 23334, 23333]


def test_polars_in_and_out_with_more_partitions_than_rows():
    frame = pl.DataFrame({"n": range(50), "text": [f"a text that is not inlined, {n}" for n in range(50)]})
    parts = cr.partition(frame, "n", 40_000)
    assert len(parts) == 40_000
    assert pl.concat(pl.DataFrame(part) for part in parts if len(part)).sort("n").equals(frame)


def test_no_rows(table):
    assert [pa.table(part) for part in cr.partition(table[:0], "key", 2)] == [table[:0]] * 2
    assert cr.partition(table[:0], partition_by="key") == []


def test_refusals(table):
    with pytest.raises(ValueError, match="give partition_by alone"):
        cr.partition(table, "key")
    with pytest.raises(ValueError, match="more than 100,000 distinct values"):
        cr.partition(pa.table({"n": range(100_001)}), partition_by="n")
