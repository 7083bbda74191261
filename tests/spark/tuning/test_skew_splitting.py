"""The skew that Spark leaves is spread over tasks, and the rows stay those of stock Spark."""

from collections import Counter

import pytest

SPREAD = "is spread over several tasks"
# With a threshold of the user's, even these small tables are worth a second pass.
EAGER = {"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "100k"}
# Spark's own operators must give the same rows from the rewritten plans.
FALLEN_BACK = EAGER | {
    "spark.sql.shuffle.orderIndependentChecksum.enabled": "true",
    "spark.croupier.convertRows": "never",
}
ONE_MAP = {"spark.sql.files.maxPartitionBytes": "1g", "spark.sql.files.minPartitionNum": 1}
MODES = pytest.mark.parametrize("mode", [EAGER, FALLEN_BACK], ids=["native", "fallen_back"])
ORDERED = "PARTITION BY hot ORDER BY t, id"
BY_TEXT = "PARTITION BY hot, v < 5000 ORDER BY IF(v < 50, NULL, s) NULLS LAST, id DESC"
HALF_NULL = "(SELECT *, CASE WHEN id % 3 = 0 THEN id END AS key FROM facts)"

QUICK = {
    "left_join_skewed_on_the_right": "SELECT name, id, s FROM dims LEFT JOIN facts ON hot = dk AND v < w",
    "full_join_with_nulls_on_both_sides": f"""SELECT a.id, a.s, b.id, b.s
        FROM {HALF_NULL} a FULL JOIN {HALF_NULL} b ON a.key = b.key + 3""",
    "window": f"""SELECT id, s, row_number() OVER w, dense_rank() OVER w, lag(s, 2, 'none') OVER w,
        lead(v) OVER w, sum(price) OVER w, count(v) OVER w, min(s) OVER w
        FROM facts WINDOW w AS ({ORDERED})""",
}
SLOW = {
    **{
        f"{kind}_{side}_{name}": f"SELECT * FROM {tables[0]} {kind} JOIN {tables[1]} ON {condition}"
        for kind in ["inner", "left", "right", "full", "semi", "anti"]
        for side, tables in [("skewed_left", ["facts", "dims"]), ("skewed_right", ["dims", "facts"])]
        for name, condition in [("keys", "hot = dk"), ("condition", "hot <=> dk AND v > w + 700")]
        if kind not in ["semi", "anti"] or side == "skewed_left"
    },
    "semi_on_the_right": "SELECT * FROM dims SEMI JOIN facts ON hot = dk AND s > name AND id > w * 300",
    "anti_with_doubles": """SELECT * FROM (SELECT dk, w / 3 AS x FROM dims)
        ANTI JOIN facts ON hot = dk AND id < x""",
    "existence": "SELECT * FROM dims WHERE w < 5 OR EXISTS (SELECT 1 FROM facts WHERE hot = dk AND s > name)",
    "hash_hint": "SELECT /*+ SHUFFLE_HASH(dims) */ * FROM dims LEFT JOIN facts ON hot = dk",
    "fed_by_a_join": """SELECT id, s, a.name, b.name
        FROM facts JOIN dims a ON hot = a.dk LEFT JOIN dims b ON hot = b.dk""",
    "fed_by_an_aggregate": "SELECT * FROM facts JOIN (SELECT dk, avg(w) FROM dims GROUP BY dk) ON hot = dk",
    "followed_by_an_aggregate": """SELECT hot, max(s), sum(price), count(DISTINCT v)
        FROM facts JOIN dims ON hot = dk GROUP BY hot""",
    "followed_by_a_window": f"SELECT id, s, w, rank() OVER ({ORDERED}) FROM facts JOIN dims ON hot = dk",
    "window_with_ties_and_nulls": """SELECT id, s, rank() OVER w, dense_rank() OVER w, sum(t) OVER w,
        max(price) OVER w FROM facts WINDOW w AS (PARTITION BY hot ORDER BY v DESC NULLS FIRST, tag)""",
    "window_by_text_with_nulls_last": f"""SELECT id, s, row_number() OVER ({BY_TEXT}),
        sum(v) OVER ({BY_TEXT} ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING) FROM facts""",
    "stacked_windows": f"""SELECT id, s, avg(price) OVER (PARTITION BY hot), count(*) OVER (PARTITION BY hot),
        row_number() OVER ({ORDERED}), rank() OVER (PARTITION BY hot ORDER BY v) FROM facts""",
}


@pytest.mark.parametrize("name", QUICK)
def test_skew_is_spread(tuned, name):
    run = tuned.check(QUICK[name], EAGER)
    assert SPREAD in run.decisions and "CroupierExchange" in run.plan


@pytest.mark.slow
@MODES
@pytest.mark.parametrize("name", QUICK | SLOW)
def test_every_kind_of_skew_is_spread(tuned, name, mode):
    run = tuned.check((QUICK | SLOW)[name], mode)
    assert SPREAD in run.decisions


def test_skew_far_below_sparks_threshold_is_spread_with_no_setting(tuned):
    run = tuned.run("SELECT hot, s, name, spark_partition_id() AS task FROM facts LEFT JOIN dims ON hot = dk")
    tasks = Counter(row["task"] for row in run.result.to_pylist() if row["hot"] == 7)
    assert SPREAD in run.decisions and max(tasks.values()) < tasks.total() / 3


@pytest.mark.slow
def test_a_hot_key_in_one_map_is_shared(tuned):
    run = tuned.check("SELECT id, s, name FROM facts LEFT JOIN dims ON hot = dk", ONE_MAP)
    assert SPREAD in run.decisions and "Filter" in run.plan.split("AQEShuffleRead")[0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["SEMI", "ANTI"])
def test_skew_in_rows_alone_is_found(tuned, kind):
    # Only keys are shuffled, so the hot key's blocks are among the smallest.
    assert SPREAD in tuned.check(f"SELECT * FROM dims {kind} JOIN facts ON hot = dk", EAGER).decisions


@pytest.mark.slow
@MODES
def test_a_window_over_all_rows_keeps_its_total_order(tuned, mode):
    query = "SELECT id, s, row_number() OVER w, lag(id) OVER w FROM facts WINDOW w AS (ORDER BY t DESC, id)"
    assert SPREAD in tuned.check(query, mode, ordered=True).decisions


@pytest.mark.slow
@MODES
@pytest.mark.parametrize(
    "function", ["sum(v), max(id), avg(price)", "sort_array(collect_set(v))::STRING", "max(s)"]
)
def test_an_aggregate_whose_keys_share_a_partition_is_spread(tuned, function, mode):
    crowded = "(SELECT *, xxhash64(id, n) AS key FROM facts LATERAL VIEW explode(sequence(1, 16)) AS n)"
    query = f"SELECT key, {function} FROM {crowded} WHERE pmod(hash(key), 200) < 2 GROUP BY key"
    assert SPREAD in tuned.check(query, mode).decisions


@pytest.mark.slow
@MODES
@pytest.mark.parametrize("bucketed", [["facts"], ["dims"], ["facts", "dims"]])
def test_a_join_of_a_bucketed_table_is_spread(tuned, tmp_path, bucketed, mode):
    names = {"facts": "facts", "dims": "dims"} | {name: f"bucketed_{name}" for name in bucketed}
    for name in bucketed:
        writer = tuned.spark.table(name).write.bucketBy(16, "hot" if name == "facts" else "dk")
        writer.option("parquet.block.size", 100_000).option("maxRecordsPerFile", 20_000)
        writer.saveAsTable(names[name], mode="overwrite", path=str(tmp_path / name))
    query = f"SELECT id, s, name FROM {names['facts']} FULL JOIN {names['dims']} ON hot = dk"
    assert SPREAD in tuned.check(query, mode).decisions


@pytest.mark.slow
def test_a_sort_that_the_join_made_needless_still_holds(tuned):
    query = """SELECT dk, s, spark_partition_id() AS task
               FROM (SELECT dk, s FROM dims LEFT JOIN facts ON hot = dk SORT BY dk)"""
    run = tuned.run(query, EAGER)
    rows = [(row["task"], -1 if row["dk"] is None else row["dk"]) for row in run.result.to_pylist()]
    assert SPREAD in run.decisions and rows == sorted(rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (f"SELECT id, s, sum(v / 7) OVER ({ORDERED}) FROM facts", "cannot be computed in ranges"),
        ("SELECT tag, lag(tag) OVER (PARTITION BY hot ORDER BY tag) FROM facts", "no key can be cut"),
        (
            f"""SELECT id, rank() OVER ({ORDERED}) FROM
             (SELECT id, first(hot) AS hot, first(t) AS t FROM facts GROUP BY id)""",
            "a retry might change its rows",
        ),
    ],
)
def test_what_could_go_wrong_stays_whole(tuned, query, reason):
    decisions = tuned.check(query, EAGER).decisions
    assert reason in decisions and SPREAD not in decisions


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("facts", {"spark.sql.adaptive.skewJoin.enabled": "false"}),
        ("facts", {"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "256m"}),
        pytest.param(
            "facts", {"spark.sql.adaptive.skewJoin.skewedPartitionFactor": 1000}, marks=pytest.mark.slow
        ),
        pytest.param("facts", {"spark.croupier.hotKeys.enabled": "false"}, marks=pytest.mark.slow),
        pytest.param("(SELECT /*+ REPARTITION(32, hot) */ * FROM facts)", {}, marks=pytest.mark.slow),
    ],
)
def test_the_users_choice_wins(tuned, source, settings):
    run = tuned.run(f"SELECT id, s, name FROM {source} LEFT JOIN dims ON hot = dk", settings)
    assert SPREAD not in run.decisions and "skew" not in run.plan


@pytest.mark.slow
def test_a_repartition_that_the_join_made_needless_still_holds(tuned, tmp_path):
    def write():
        joined = tuned.spark.sql("SELECT hot, s, name FROM facts LEFT JOIN dims ON hot = dk")
        joined.repartition("hot").write.parquet(str(tmp_path / "out"))

    assert SPREAD not in tuned.observe(write).decisions
    hot_rows = tuned.spark.read.parquet(str(tmp_path / "out")).where("hot = 7")
    assert hot_rows.select("_metadata.file_name").distinct().count() == 1


@pytest.mark.slow
def test_skew_shows_above_2000_partitions(tuned):
    settings = FALLEN_BACK | {"spark.sql.shuffle.partitions": 2500}  # Spark's exchange counts no rows
    assert (
        SPREAD in tuned.check("SELECT name, id, s FROM dims LEFT JOIN facts ON hot = dk", settings).decisions
    )
