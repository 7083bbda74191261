"""Whatever the engine decides at run time, the rows stay the same; and it decides what it should."""

import pytest

NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": -1}
SCANT_MEMORY = {"spark.croupier.engineMemory": "2m"}
MODES = {
    "default": {},
    "shuffled": NO_BROADCAST,
    "merge": {"spark.croupier.joinStrategy": "merge"},
    "static": NO_BROADCAST | {"spark.sql.adaptive.enabled": "false", "spark.sql.shuffle.partitions": 3},
    "scant": SCANT_MEMORY,
}
SLOW_SCANT = pytest.param("scant", marks=pytest.mark.slow)
JOINED = "count(*), count(id), count(name), sum(id), sum(w), sum(id * w), max(s), min(name)"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
def test_joins_with_a_hot_key_on_either_side(warehouse, mode, kind):
    queries = [
        f"SELECT {JOINED} FROM facts {kind} JOIN dims ON hot = dk",
        f"SELECT {JOINED} FROM dims {kind} JOIN facts ON hot <=> dk AND v < w",
    ]
    for query in queries:
        answer = warehouse.check(query, MODES[mode])
        assert mode != "shuffled" or "key 7 is about" in "".join(answer.decisions("split_skew"))


@pytest.mark.parametrize("mode", ["default", "shuffled", "merge", SLOW_SCANT])
@pytest.mark.parametrize("kind", ["SEMI", "ANTI"])
def test_semi_and_anti_joins_with_a_hot_key_on_either_or_both_sides(warehouse, mode, kind):
    for query in [
        f"SELECT count(*), sum(id) FROM facts {kind} JOIN dims ON hot = dk AND v < w",
        f"SELECT count(*), sum(w) FROM dims {kind} JOIN facts ON hot = dk",
        f"SELECT count(*), sum(a.id) FROM facts a {kind} JOIN facts b ON a.hot = b.hot AND a.id <> b.id",
        f"""SELECT /*+ BROADCAST(a) */ count(*), sum(a.id)
            FROM facts a {kind} JOIN facts b ON a.hot = b.hot AND a.id <> b.id""",
    ]:
        warehouse.check(query, MODES[mode])


def test_null_keys_of_an_outer_join_are_spread_and_still_grouped_afterwards(warehouse):
    query = """SELECT key, count(*), sum(w) FROM (SELECT CASE WHEN id % 2 = 0 THEN k END AS key FROM facts) f
               LEFT JOIN dims ON key = dk GROUP BY key"""
    assert "null keys" in warehouse.check(query, NO_BROADCAST).decisions("salt")[0]


@pytest.mark.parametrize("mode", ["default", "scant"])
@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
def test_joins_without_keys(warehouse, mode, kind):
    query = f"SELECT {JOINED} FROM (SELECT * FROM dims WHERE w < 3) d {kind} JOIN facts ON v < w - 1"
    warehouse.check(query, MODES[mode] | (NO_BROADCAST if mode == "scant" else {}))


@pytest.mark.parametrize("mode", ["default", "static", "scant"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT s, count(*), sum(price), min(tag), max(t) FROM facts GROUP BY s",
        "SELECT hot, count(DISTINCT s), sum(v) FROM facts GROUP BY hot",
        "SELECT tag, count(DISTINCT k), sum(DISTINCT v), count(DISTINCT s), max(s) FROM facts GROUP BY tag",
        "SELECT count(DISTINCT k), count(DISTINCT hot), count(*) FROM facts",
        "SELECT DISTINCT hot, tag FROM facts",
    ],
)
def test_aggregates(warehouse, mode, query):
    warehouse.check(query, MODES[mode])


def test_an_aggregate_that_does_not_reduce_stands_down_and_splits_its_hot_key(warehouse):
    query = "SELECT CASE WHEN id % 3 = 0 THEN -1 ELSE id END AS key, count(*), max(s) FROM facts GROUP BY 1"
    assert "key -1" in warehouse.check(query, SCANT_MEMORY).decisions("split_skew")[0]
    assert "stood down" in warehouse.command(f"EXPLAIN ANALYZE {query}", settings=SCANT_MEMORY).stdout


WINDOWS = [
    """row_number() OVER (w ORDER BY t, id), lag(s, 3) OVER (w ORDER BY t, id),
       ntile(7) OVER (w ORDER BY t, id)""",
    "rank() OVER (w ORDER BY tag), dense_rank() OVER (w ORDER BY tag), sum(v) OVER (w ORDER BY tag)",
    """sum(price) OVER (w ORDER BY t DESC), max(s) OVER (w ORDER BY t DESC),
       cume_dist() OVER (w ORDER BY t DESC)""",
    """min(v) OVER (w ORDER BY id ROWS BETWEEN 5 PRECEDING AND 20000 FOLLOWING),
       last_value(s) OVER (w ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)""",
    "count(*) OVER (w), sum(v) OVER (w)",
]


@pytest.mark.parametrize("mode", ["default", SLOW_SCANT])
@pytest.mark.parametrize("partition", ["PARTITION BY hot", ""])
@pytest.mark.parametrize("calls", WINDOWS)
def test_a_long_window_partition_is_split(warehouse, mode, partition, calls):
    query = f"SELECT id, {calls.replace('(w', f'({partition}')} FROM facts"
    assert warehouse.check(query, MODES[mode]).decisions("split_skew")


def test_a_hot_window_key_that_no_sample_can_see_is_shuffled_again(warehouse):
    query = """SELECT id, sum(n) OVER (PARTITION BY hot ORDER BY id)
               FROM (SELECT id, max(hot) AS hot, count(*) AS n FROM facts GROUP BY id) t"""
    assert "shuffled again" in warehouse.check(query).decisions("split_skew")[0]


def test_without_adaptivity_a_key_larger_than_memory_spills(warehouse):
    query = "SELECT id, sum(v) OVER (PARTITION BY hot ORDER BY s, id) FROM facts"
    answer = warehouse.check(query, MODES["static"] | SCANT_MEMORY)
    assert answer.total("spill_bytes") > 0
    assert not answer.decisions("split_skew")


@pytest.mark.parametrize("rank", ["row_number", "rank", "dense_rank"])
def test_top_rows_per_group_are_cut_before_the_shuffle(warehouse, rank):
    order = "t DESC, id" if rank == "row_number" else "t DESC"
    query = f"SELECT id, n FROM (SELECT id, {rank}() OVER (PARTITION BY tag ORDER BY {order}) n FROM facts) t"
    cut, whole = warehouse.check(f"{query} WHERE n <= 3"), warehouse.run(query)
    assert cut.total("shuffle_write_bytes") < whole.total("shuffle_write_bytes") / 50


@pytest.mark.parametrize("mode", ["default", "static", "scant"])
@pytest.mark.parametrize("tail", ["", "LIMIT 5", "LIMIT 30000 OFFSET 100"])
def test_order_and_limit(warehouse, mode, tail):
    warehouse.check(f"SELECT id, s FROM facts ORDER BY hot DESC, s, id {tail}", MODES[mode], ordered=True)


def test_a_side_that_turns_out_small_is_broadcast(warehouse):
    query = f"SELECT {JOINED} FROM facts JOIN (SELECT * FROM dims WHERE w * 7 % 500 < 2) d ON k = dk"
    answer = warehouse.check(query, {"spark.sql.autoBroadcastJoinThreshold": "10k"})
    assert "turned out to have" in answer.decisions("broadcast")[0]
    assert answer.total("shuffle_write_bytes") < 20_000


def test_a_side_that_turns_out_large_is_not(warehouse):
    query = f"SELECT /*+ BROADCAST(facts) */ {JOINED} FROM facts JOIN dims ON k = dk"
    assert "too large" in warehouse.check(query, SCANT_MEMORY).decisions("broadcast")[0]


def test_a_join_prunes_the_other_sides_directories_and_row_groups(warehouse):
    warehouse.rewrite("tagged", "facts", "--partition-by", "tag")
    by_directory = (
        "SELECT sum(v) FROM tagged JOIN (SELECT 'tag-' || w AS label FROM dims WHERE w = 4) d ON tag = label"
    )
    by_row_group = "SELECT sum(v) FROM facts JOIN dims ON id = w"
    for query in [by_directory, by_row_group]:
        pruned = warehouse.check(query)
        whole = warehouse.check(query, {"spark.sql.optimizer.dynamicPartitionPruning.enabled": "false"})
        assert "a join's other side" in "".join(pruned.decisions("prune"))
        assert pruned.total("input_bytes") < whole.total("input_bytes") / 2


def test_run_time_filters_pass_outer_joins_and_aggregates_without_changing_rows(warehouse):
    warehouse.check(
        """SELECT name, n, total FROM (SELECT * FROM dims WHERE w < 5) small
           JOIN (SELECT k, n, total FROM (SELECT k, count(*) AS n FROM facts GROUP BY k) a
                 FULL JOIN (SELECT hot, sum(v) AS total FROM facts GROUP BY hot) b ON k = hot) c ON dk = k"""
    )


def test_bucketed_tables_and_earlier_stages_spare_shuffles(warehouse):
    warehouse.rewrite("fact_buckets", "facts", "--bucket-by", "k", "--buckets", 8)
    warehouse.rewrite("dim_buckets", "dims", "--bucket-by", "dk", "--buckets", 8)
    grouped = "SELECT k, count(*), sum(w) FROM {} JOIN {} ON k = dk GROUP BY k"
    for facts, dims, exchanges in [
        ("fact_buckets", "dim_buckets", 0),
        ("fact_buckets", "dims", 1),
        ("facts", "dims", 2),
    ]:
        query = grouped.format(facts, dims)
        assert "already" in warehouse.check(query, NO_BROADCAST).decisions("skip_shuffle")[0]
        assert (
            warehouse.command(f"EXPLAIN {query}", settings=NO_BROADCAST).stdout.count("Exchange") == exchanges
        )


def test_two_aggregates_join_without_another_shuffle(warehouse):
    query = """SELECT k, n, m FROM (SELECT k, count(*) AS n FROM facts GROUP BY k) a
               FULL JOIN (SELECT t, max(s) AS m FROM facts GROUP BY t) b ON k = t"""
    reasons = warehouse.check(query, NO_BROADCAST).decisions("skip_shuffle")
    assert sum("already partitioned" in reason for reason in reasons) == 2


def test_rebalance_splits_a_large_partition(warehouse):
    query = "SELECT /*+ REBALANCE(hot) */ id, hot FROM facts"
    assert warehouse.check(query, {"spark.sql.adaptive.advisoryPartitionSizeInBytes": "200k"}).decisions(
        "split_skew"
    )
