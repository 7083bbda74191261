"""Rows, names and buckets against real Spark."""

import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from layout.layout_tables import data_files, partition_of
from pyspark.sql import functions as F

MIXED = "xxhash64(id)"
VALUES = {
    "flag": "id % 3 = 0",
    "tiny": "CAST(id % 256 - 128 AS TINYINT)",
    "small": f"CAST({MIXED} % 32768 AS SMALLINT)",
    "number": "hash(id)",
    "big": MIXED,
    "single": "float(elt(int(least(id % 9, 3)) + 1, 'NaN', '-0.0', '0', string(id / 7)))",
    "wide": "double(elt(int(least(id % 9, 3)) + 1, 'NaN', '-0.0', '-inf', string(id * 1e5)))",
    "money": "CAST(hash(id) % 1000000 / 100 AS DECIMAL(9, 2))",
    "dec18": f"CAST({MIXED} % 10000000000000 AS DECIMAL(18, 3))",
    "dec19": "CAST(id - 700 AS DECIMAL(19, 0))",
    "dec38": f"CAST(CAST({MIXED} AS DECIMAL(19, 0)) * hash(id) AS DECIMAL(38, 4))",
    "text": "concat(repeat('é', id % 4), substr(md5(string(id)), 1, id % 11), repeat('😀', id % 2))",
    "repeated": "concat('kind-', id % 5)",
    "bytes": "unhex(substr(sha1(string(id)), 1, id % 9 * 2))",
    "day": "date_from_unix_date(hash(id) % 700000)",
    "instant": f"timestamp_micros({MIXED} % 60000000000000000)",
    "clock": f"CAST(timestamp_micros({MIXED} % 4000000000000000) AS TIMESTAMP_NTZ)",
    "months": "make_ym_interval(int(id % 50), int(id % 12))",
    "span": "make_dt_interval(int(id % 50), 1, 2, 3.5)",
    "list": "slice(array(id, NULL, id * 3), 1, id % 4)",
    "record": "struct(IF(id % 5 = 0, NULL, string(id)) AS a, array(timestamp_micros(id * 999999937)) AS b)",
    "deep": "array(named_struct('x', double(id), 'y', array(string(id % 7))), NULL)",
}


@pytest.fixture(scope="module")
def typed(spark, tmp_path_factory):
    """Every type as Spark writes it, INT96 included, with nulls."""
    path = tmp_path_factory.mktemp("typed") / "table"
    columns = [
        f"IF(id % 13 = {i % 13}, NULL, {value}) AS {name}" for i, (name, value) in enumerate(VALUES.items())
    ]
    spark.range(0, 1500, 1, 2).selectExpr("id", *columns, "map(string(id), id) AS pairs").write.parquet(
        str(path)
    )
    return path


def partitions_by_id(table):
    return {
        id: partition_of(path)
        for path in data_files(table)
        for id in pq.read_table(path, columns=["id"])["id"].to_pylist()
    }


def as_text(frame):
    columns = [F.col(name).cast("string") for name in frame.columns]
    return sorted(map(tuple, frame.select(columns).collect()), key=lambda row: int(row[0]))


def test_every_key_type_lands_in_sparks_partition(croupier, spark, typed, tmp_path):
    keys = [*VALUES, "text,big,wide", "repeated,flag", "list,record,dec38"]
    hashes = [f"pmod(hash({key}), 13)" for key in keys]
    expected = spark.read.parquet(str(typed)).selectExpr("id", *hashes).collect()
    for index, key in enumerate(keys):
        croupier("repartition", typed, "-o", tmp_path / key, "--by", key.upper(), "-n", 13)
        assert partitions_by_id(tmp_path / key) == {row[0]: row[index + 1] for row in expected}, key


@pytest.mark.parametrize(("key", "count"), [("text,wide", 200), ("pairs", 8), ("big", 3000)])
def test_files_hold_the_rows_of_sparks_own_repartition(croupier, spark, typed, tmp_path, key, count):
    croupier("repartition", typed, "-o", tmp_path / "out", "--by", key, "-n", count)
    table = spark.read.parquet(str(typed))
    if count > 200:  # thousands of Spark tasks take long
        routed = table.selectExpr("id", f"pmod(hash({key}), {count})")
    else:
        routed = (
            table.select("id", *key.split(","))
            .repartition(count, *key.split(","))
            .select("id", F.spark_partition_id())
        )
    assert partitions_by_id(tmp_path / "out") == dict(routed.collect())


def test_types_that_spark_lacks_hash_as_spark_reads_them(croupier, spark, tmp_path):
    values = [0, 1, 127, 128, 200, 255, None]
    types = {"u8": pa.uint8(), "u16": pa.uint16(), "u32": pa.uint32(), "u64": pa.uint64()}
    columns = {
        name: pa.array([v and v << (kind.bit_width - 8) for v in values], kind)
        for name, kind in types.items()
    }
    columns["millis"] = pa.array(values, pa.timestamp("ms", "UTC"))
    columns["fixed"] = pa.array([None if v is None else bytes([v] * 3) for v in values], pa.binary(3))
    pq.write_table(pa.table({"id": range(len(values)), **columns}), tmp_path / "in.parquet")
    for key in columns:
        croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / key, "--by", key, "-n", 97)
        expected = spark.read.parquet(str(tmp_path / "in.parquet")).selectExpr("id", f"pmod(hash({key}), 97)")
        assert partitions_by_id(tmp_path / key) == dict(expected.collect()), key


@pytest.mark.parametrize("deltas", ["true", "false"])
def test_spark_reads_the_same_types_and_values(croupier, spark, typed, tmp_path, deltas):
    croupier(
        "repartition",
        typed,
        "-o",
        tmp_path / "out",
        "-n",
        3,
        "--conf",
        f"spark.croupier.parquet.deltaEncodings={deltas}",
    )
    before, after = spark.read.parquet(str(typed)), spark.read.parquet(str(tmp_path / "out"))
    assert after.schema == before.schema
    assert as_text(after) == as_text(before)
    assert (
        after.where("text > 'c' AND number < 0 AND wide > 5e7").count()
        == before.where("text > 'c' AND number < 0 AND wide > 5e7").count()
    )


@pytest.mark.parametrize(
    "order",
    ["wide DESC, text NULLS LAST", "list, record DESC NULLS FIRST", "flag, single, dec38 DESC", "bytes"],
)
def test_rows_are_in_sparks_order(croupier, spark, typed, tmp_path, order):
    croupier("repartition", typed, "-o", tmp_path / "out", "--sort-by", order + ", id")
    spark.read.parquet(str(typed)).createOrReplaceTempView("typed")
    expected = [row.id for row in spark.sql(f"SELECT id FROM typed ORDER BY {order}, id").collect()]
    assert list(partitions_by_id(tmp_path / "out")) == expected


def ids_by_directory(table):
    found = {}
    for path in data_files(table):
        found.setdefault(os.path.relpath(path.parent, table), set()).update(
            pq.ParquetFile(path).read()["id"].to_pylist()
        )
    return found


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles"])
def test_directories_have_sparks_names(croupier, spark, typed, tmp_path, zone):
    texts = [
        "a b",
        "a/b",
        "../..",
        "100%",
        "x=y",
        "é😀",
        "",
        None,
        "NULL",
        "\t\n\x7f",
        "\"#'*:?\\{}[]^+&<>|",
        "007",
    ]
    odd = F.element_at(F.array(*map(F.lit, texts)), (F.col("id") % len(texts) + 1).cast("int"))
    names = ["odd: name", "flag", "tiny", "single", "wide", "money", "dec38", "day", "instant", "clock"]
    table = spark.read.parquet(str(typed)).where("id < 26").withColumn(names[0], odd).select("id", *names)
    table.write.parquet(str(tmp_path / "in"))
    table.write.option("timeZone", zone).partitionBy(*names).parquet(str(tmp_path / "theirs"))
    croupier(
        "repartition",
        tmp_path / "in",
        "-o",
        tmp_path / "ours",
        "--partition-by",
        ",".join(names),
        "--time-zone",
        zone,
    )
    assert ids_by_directory(tmp_path / "ours") == ids_by_directory(tmp_path / "theirs")


@pytest.mark.parametrize("extra", [[], ["--partition-by", "repeated", "--max-records-per-file", 20]])
def test_our_buckets_join_sparks_without_an_exchange(croupier, spark, typed, tmp_path, extra):
    layout = ["--bucket-by", "text", "--buckets", 8, "--sort-by", "text", *extra]
    statements = croupier("repartition", typed, "-o", tmp_path / "it's ours", *layout).stdout
    source = spark.read.parquet(str(typed)).select("id", "text")
    try:
        for statement in statements.split(";\n")[:-1]:
            spark.sql(statement)
        source.write.bucketBy(8, "text").saveAsTable("theirs")
        joined = spark.sql(
            "SELECT /*+ MERGE(a) */ a.id, b.id FROM it_s_ours a JOIN theirs b ON a.text = b.text"
        )
        rows = sorted(map(tuple, joined.collect()))
        assert "Exchange" not in joined._jdf.queryExecution().executedPlan().toString()
        expected = source.alias("a").join(source.alias("b"), "text").select("a.id", "b.id")
        assert len(rows) > 1000
        assert rows == sorted(map(tuple, expected.collect()))
    finally:
        spark.sql("DROP TABLE IF EXISTS it_s_ours")
        spark.sql("DROP TABLE IF EXISTS theirs")
