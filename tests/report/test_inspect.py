"""`croupier inspect`."""

import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 60_000


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """Four rows in ten have the key 7 and one has none. Partition a has 36 small files, b and c two each."""
    root = tmp_path_factory.mktemp("events")
    keys = [7 if row % 10 < 4 else None if row % 10 == 4 else row + 100 for row in range(ROWS)]
    table = pa.table({"id": range(ROWS), "key": keys, "kind": ["\x1b[31mred", "web"] * (ROWS // 2)})
    for index, name in enumerate("a" * 36 + "bbcc"):
        (root / f"part={name}").mkdir(exist_ok=True)
        pq.write_table(table.slice(index * 1500, 1500), root / f"part={name}" / f"{index}.parquet")
    return root


@pytest.fixture
def inspect(croupier):
    return lambda *arguments: json.loads(croupier("inspect", *arguments, "--json").stdout)


def test_files_and_partitions(inspect, events):
    found = inspect(events)
    sizes = [file.stat().st_size for file in events.glob("*/*")]
    assert (found["rows"], found["files"]["bytes"], found["files"]["small"]) == (ROWS, sum(sizes), 40)
    assert [size["files"] for size in found["files"]["histogram"]][:2] == [40, 0]
    assert found["partitions"]["rows"] == {"min": 3000, "median": 3000, "max": 54_000}
    assert ["compact" in found["findings"][0], "part=a" in found["findings"][1]] == [True, True]


@pytest.mark.parametrize("format_", ["parquet", "csv", "orc"])
def test_column_statistics_do_not_depend_on_footers(croupier, inspect, events, tmp_path, format_):
    croupier("repartition", events, "-o", tmp_path / "t", "--format", format_)
    found = inspect(tmp_path / "t")
    assert [(column["nulls"], column["min"], column["max"]) for column in found["columns"]] == [
        (0, "0", "59999"),
        (6000, "7", "60099"),
        (0, "\x1b[31mred", "web"),
        (0, "a", "c"),
    ]
    assert found["findings"] == []


def test_a_skewed_key(inspect, events):
    found = inspect(events, "--key", "KEY")
    key = found["key"]
    assert key["distinct"] == pytest.approx(30_002, rel=0.03)
    assert key["null_share"] == 0.1
    assert [hot["key"] for hot in key["hottest"]] == [["7"], [None]]
    assert [hot["share"] for hot in key["hottest"]] == pytest.approx([0.4, 0.1], abs=0.001)
    assert "7 holds 40.0%" in found["findings"][-1]


def test_few_keys_are_counted_exactly(inspect, events):
    key = inspect(events, "--key", "part,kind")["key"]
    assert (key["distinct"], [hot["rows"] for hot in key["hottest"]]) == (6, [27_000] * 2 + [1500] * 4)


def test_partition_loads_are_sparks(inspect, spark, events):
    ids = spark.read.parquet(str(events)).repartition(13, "key", "part").selectExpr("spark_partition_id()")
    loads = Counter(row[0] for row in ids.collect())
    assert inspect(events, "--key", "key,part", "-n", 13)["key"]["partition_rows"] == [
        loads[i] for i in range(13)
    ]


def test_the_partition_count_follows_cores_and_memory(inspect, events):
    found = inspect(events, "--key", "id", "--cores", 4, "--cluster-memory", "1m")
    needed = -(-found["decoded_bytes"] // (64 * 1024))
    assert found["advice"]["partitions"] == -(-needed // 4) * 4 == len(found["key"]["partition_rows"])
    assert "4 cores" in found["advice"]["arithmetic"][0]


def test_charts_show_values_as_plain_text(croupier, events):
    text = croupier("inspect", events, "--key", "kind").stdout
    assert all(part in text for part in ["60,000 rows in 40 files", "█", r"\x1b[31mred", "50.0%"])
    assert "\x1b" not in text


def test_a_table_without_rows(croupier, inspect, tmp_path):
    pq.write_table(pa.table({"k": pa.array([], pa.int64())}), tmp_path / "t.parquet")
    assert inspect(tmp_path, "--key", "k")["key"]["distinct"] == 0
    assert "0 rows" in croupier("inspect", tmp_path, "--key", "k").stdout


def test_an_unknown_key_lists_the_columns(croupier, events):
    result = croupier("inspect", events, "--key", "nope", check=False)
    assert result.returncode != 0
    assert "id, key, kind, part" in result.stderr
