"""Exchanges, joins, sorts and row conversion in the plugin, against stock Spark."""

import pytest
from plugin_support import NO_AQE, NO_BROADCAST, ON, explained, native_nodes, same_answers, settings
from pyspark.sql import functions as sf

EVERY_TYPE = """
    SELECT id, CAST(id % 7 AS TINYINT) tiny, CAST(id % 300 - 150 AS SMALLINT) small, id % 3 = 0 flag,
           IF(id % 11 = 0, NULL, CAST(id % 50 AS INT)) k, IF(id % 13 = 0, NULL, CONCAT('é', id % 40)) text,
           DOUBLE(ARRAY('NaN', '-0.0', '0.0', '1.5', '-Infinity')[INT(id % 5)]) real,
           CAST(id / 8 AS FLOAT) single, CAST((id - 500) / 100 AS DECIMAL(9, 2)) narrow,
           CAST((id - 500) * 1000000000000000000000.25 AS DECIMAL(30, 2)) wide,
           DATE_ADD(DATE'2020-01-01', CAST(id % 90 AS INT)) day, TIMESTAMP_MICROS(id * 999999937) instant,
           CAST(TIMESTAMP_MICROS(id) AS TIMESTAMP_NTZ) wall, CAST(CONCAT('b', id % 9) AS BINARY) bytes,
           IF(id % 4 = 0, NULL, ARRAY_REPEAT(IF(id % 6 = 1, NULL, id % 5), CAST(id % 3 AS INT))) list,
           IF(id % 5 = 0, NULL, NAMED_STRUCT('a', id % 4, 'b', ARRAY(CONCAT('x', id % 2), NULL))) record,
           IF(id % 6 = 0, NULL, MAP(CONCAT('k', id % 3), CAST(id AS DECIMAL(25, 1)), 'z', NULL)) pairs
    FROM RANGE(0, 1000, 1, 3)"""
ALWAYS = {"spark.croupier.convertRows": "always"}


@pytest.fixture(scope="module", autouse=True)
def tables(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    frames = {
        "things": spark.sql(EVERY_TYPE),
        "others": spark.sql(
            "SELECT IF(id % 9 = 0, NULL, CAST(id % 40 + 25 AS INT)) k, id v FROM RANGE(0, 120, 1, 2)"
        ),
    }
    for name, frame in frames.items():
        frame.write.parquet(str(folder / name))
        spark.read.parquet(str(folder / name)).createOrReplaceTempView(name)
    spark.table("things").select("id", "k", "tiny").write.partitionBy("tiny").parquet(str(folder / "parted"))
    spark.read.parquet(str(folder / "parted")).createOrReplaceTempView("parted")


def with_partition(frame):
    return frame.select("id", sf.spark_partition_id())


@pytest.mark.parametrize("partitions", [7, 3000])
def test_rows_land_in_sparks_partitions(spark, partitions):
    keys = [*spark.table("things").drop("id", "pairs").columns, sf.col("id") % 17]
    same_answers(
        spark,
        lambda: with_partition(spark.table("things").repartition(partitions, *keys).coalesce(9)),
        ["Exchange"],
    )


@pytest.mark.parametrize("conf", [{}, NO_AQE])
def test_every_type_survives_rows_and_blocks(spark, conf):
    query = f"SELECT /*+ REPARTITION(3, k) */ *, NULL, MAKE_DT_INTERVAL(k) FROM ({EVERY_TYPE})"
    same_answers(spark, query, ["FromRows", "Exchange"], conf | ALWAYS)


@pytest.mark.parametrize("order", ["text DESC, id", "real, wide DESC NULLS FIRST", "record, list DESC, -id"])
def test_total_order(spark, order):
    conf = {"spark.sql.adaptive.coalescePartitions.enabled": "false"}
    same_answers(
        spark,
        f"SELECT * FROM things WHERE id % 2 = 0 ORDER BY {order}",
        ["Exchange", "Sort"],
        conf,
        ordered=True,
    )


def test_ranges_are_balanced(spark):
    with settings(spark, ON):
        sizes = spark.table("things").repartitionByRange(4, "id").rdd.glom().map(len).collect()
    assert sum(sizes) == 1000
    assert all(200 < size < 300 for size in sizes)


def test_round_robin_ignores_the_order_of_its_input(spark):
    def dealt(order):
        rows = spark.table("things").select("real", "pairs", "id").coalesce(1).sortWithinPartitions(order)
        return sorted(map(tuple, with_partition(rows.repartition(1, "real").repartition(5)).collect()))

    with settings(
        spark,
        ON | {"spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.EliminateSorts"},
    ):
        ascending, descending = dealt(sf.asc("id")), dealt(sf.desc("id"))
    assert ascending == descending
    assert [row[0] for row in ascending] == list(range(1000))
    assert [sum(row[1] == partition for row in ascending) for partition in range(5)] == [200] * 5


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
def test_joins(spark, kind):
    for hint, node in [
        ("MERGE", "SortMergeJoin"),
        ("SHUFFLE_HASH", "ShuffledHashJoin"),
        ("BROADCAST", "BroadcastHashJoin"),
    ]:
        if hint == "BROADCAST" and kind in ("RIGHT", "FULL"):
            continue
        condition = "t.k + 1 = o.k AND t.id % 5 <> o.v % 5"
        query = f"SELECT /*+ {hint}(o) */ * FROM things t {kind} JOIN others o ON {condition}"
        same_answers(spark, query, [node])


@pytest.mark.parametrize(
    ("query", "native"),
    [
        ("SELECT id FROM things WHERE k NOT IN (SELECT k FROM others)", []),
        ("SELECT id FROM things WHERE k NOT IN (SELECT k FROM others WHERE k > 30)", ["BroadcastHashJoin"]),
        ("SELECT id FROM things WHERE k NOT IN (SELECT k FROM others WHERE v % 1000 = 999)", []),
        ("SELECT id FROM things WHERE k IN (SELECT k FROM others)", ["BroadcastHashJoin"]),
        ("SELECT id, v FROM things t LEFT JOIN others o ON t.id < o.v - 110", ["BroadcastNestedLoopJoin"]),
        (
            "SELECT id, v FROM things t JOIN others o ON t.k <=> o.k AND t.text = CONCAT('é', v)",
            ["BroadcastHashJoin"],
        ),
        ("SELECT id FROM things WHERE id > (SELECT MAX(v) FROM others) * 8", ["Filter"]),
        ("SELECT id, POSEXPLODE_OUTER(list) FROM things", ["Generate"]),
        ("SELECT id, EXPLODE(pairs) FROM things", ["Generate"]),
        ("SELECT tiny, flag, COUNT(*) FROM things GROUP BY CUBE(tiny, flag)", ["Expand", "HashAggregate"]),
        ("SELECT k FROM things UNION ALL SELECT k FROM others", ["Union"]),
        (
            "SELECT COUNT(*) FROM (SELECT /*+ REPARTITION(3) */ 1 FROM things LIMIT 77 OFFSET 5)",
            ["GlobalLimit"],
        ),
        ("SELECT id, text FROM things ORDER BY text DESC, id LIMIT 9", ["TopRows"]),
        (
            "SELECT k, COUNT(*) FROM ((SELECT k FROM things DISTRIBUTE BY k) "
            "UNION ALL (SELECT k FROM others DISTRIBUTE BY k)) GROUP BY k",
            ["Union"],
        ),
    ],
)
def test_operators(spark, query, native):
    same_answers(spark, query, native)
    same_answers(spark, query, native, NO_AQE)


def test_an_anti_join_broadcasts_each_key_once_for_each_task(spark):
    query = "SELECT id FROM things t ANTI JOIN others o ON t.k = o.k"
    assert (
        "CroupierHashAggregate"
        in same_answers(spark, query, ["BroadcastHashJoin"]).split("BroadcastExchange")[1]
    )


def test_a_sort_that_spark_leaves_to_its_join_still_holds(spark):
    def query():
        joined = spark.table("things").join(spark.table("others"), "k")
        return joined.sortWithinPartitions("k").select("k")

    plan = same_answers(spark, query, ["SortMergeJoin", "Sort"], NO_BROADCAST | NO_AQE, ordered=True)
    assert plan.count("CroupierSort ") == 1


@pytest.mark.parametrize("key", ["k", "text", "narrow", "wide", "real", "day"])
def test_one_side_shuffled_by_spark(spark, key):
    query = f"SELECT a.id, b.id FROM things a JOIN ({EVERY_TYPE}) b ON a.{key} = b.{key} AND b.id < 60"
    plan = same_answers(spark, query, ["Exchange"], NO_BROADCAST | {"spark.croupier.convertRows": "never"})
    assert "- Exchange hashpartitioning" in plan


def test_adaptive_reads(spark):
    join = "SELECT id, v FROM things t JOIN others o ON IF(id < 900, 30, t.k) = o.k WHERE v % 2 = 0"
    assert "AQEShuffleRead coalesced" in same_answers(spark, join, ["SortMergeJoin"], NO_BROADCAST)

    switching = NO_BROADCAST | {"spark.sql.adaptive.autoBroadcastJoinThreshold": "2k"}
    assert "AQEShuffleRead local" in same_answers(spark, join, ["BroadcastHashJoin"], switching)

    splitting = NO_BROADCAST | {
        "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "100",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": "100",
    }
    assert "skew=true" in same_answers(spark, join, ["SortMergeJoin"], splitting)


@pytest.mark.parametrize("conf", [{}, NO_AQE])
def test_dynamic_partition_pruning(spark, conf):
    query = "SELECT id, v FROM parted p JOIN others o ON p.tiny = o.k - 25 WHERE o.v IN (1, 2)"
    plan = same_answers(spark, query, ["Scan", "BroadcastHashJoin"], conf)
    assert "SubqueryBroadcast" in plan


def test_exchanges_are_reused_only_where_equal(spark):
    counts = "SELECT k, SUM(id {}) n FROM things GROUP BY k"
    query = " UNION ALL ".join(counts.format(term) for term in ("+ 1", "+ 1", "+ 2"))
    assert same_answers(spark, query, ["Exchange"], NO_AQE).count("ReusedExchange") == 1


def test_fallback_reasons(spark):
    query = "SELECT SOUNDEX(text), COUNT(*) FROM things GROUP BY 1"
    same_answers(spark, query, ["Scan"])
    with settings(spark, ON):
        text = explained(spark.sql(query))
        assert "Project stays in Spark" in text
        assert "soundex" in text.split("Project stays in Spark")[1]
        cheap = explained(spark.range(10).filter("id > 3"))
        assert "cost more than it saves" in cheap
        assert not native_nodes(cheap)
    assert not native_nodes(explained(spark.sql(query)))


def test_a_native_error_fails_only_its_query(spark):
    with settings(spark, ON), pytest.raises(Exception, match="DIVIDE_BY_ZERO"):
        spark.sql("SELECT 1 / (id - 500) FROM things DISTRIBUTE BY k").collect()
    same_answers(spark, "SELECT COUNT(*) FROM things", ["HashAggregate"])
