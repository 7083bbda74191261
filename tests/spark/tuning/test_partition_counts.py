"""A shuffle's partitions follow its input and the cores, unless the user has chosen them."""

import re

import pytest

GROUPED = "SELECT k, max(s) FROM facts GROUP BY k"
JOINED = "SELECT s, name FROM facts JOIN dims ON k = dk"
SMALL_TASKS = {"spark.sql.adaptive.advisoryPartitionSizeInBytes": "128k"}


def counts(tuned, query, settings=None):
    with tuned.settings(settings or {}):
        plan = tuned.spark.sql(query)._jdf.queryExecution().executedPlan().toString()
    return [int(count) for count in re.findall(r"Exchange \w+artitioning\(.*?(\d+)\), [A-Z]", plan)]


def test_the_count_follows_the_input(tuned):
    assert counts(tuned, GROUPED) == [32]
    assert counts(tuned, "SELECT DISTINCT id * 3 FROM range(1000000000)") == [4096]
    assert counts(tuned, "SELECT * FROM range(1000000000000) ORDER BY -id") == [16384]


def test_both_sides_of_a_join_get_one_count_with_its_reason(tuned):
    left, right = counts(tuned, JOINED, SMALL_TASKS)
    assert left == right > 200
    assert f"{left} partitions: its input is estimated at" in tuned.check(JOINED, SMALL_TASKS).decisions


def test_an_input_that_may_grow_gets_no_fewer_than_sparks_default(tuned):
    assert counts(
        tuned, "SELECT n, count(*) FROM dims LATERAL VIEW explode(sequence(0, w)) AS n GROUP BY n"
    ) == [200]


@pytest.mark.parametrize(
    ("query", "settings", "expected"),
    [
        (GROUPED, {"spark.sql.shuffle.partitions": 200}, [200]),
        (GROUPED, {"spark.sql.adaptive.coalescePartitions.initialPartitionNum": 9}, [9]),
        (GROUPED, {"spark.sql.adaptive.coalescePartitions.enabled": "false"}, [200]),
        (GROUPED, {"spark.croupier.enabled": "false"}, [200]),
        ("SELECT /*+ REPARTITION(200, k) */ * FROM facts", SMALL_TASKS, [200]),
        ("SELECT /*+ REBALANCE(200, k) */ * FROM facts", SMALL_TASKS, [200]),
        (
            "SELECT * FROM (SELECT /*+ REPARTITION(200, k) */ * FROM facts) JOIN dims ON k = dk",
            {},
            [200, 200],
        ),
    ],
)
def test_the_users_count_wins(tuned, query, settings, expected):
    assert counts(tuned, query, settings) == expected


@pytest.mark.slow
def test_a_shuffle_that_two_stages_read_still_runs_once(tuned):
    grouped = "(SELECT dk, max(w) AS w FROM dims WHERE dk IS NOT NULL GROUP BY dk)"
    query = f"""SELECT w, count(*) FROM {grouped} GROUP BY w
                UNION ALL SELECT w, count(s) FROM facts JOIN {grouped} ON k = dk GROUP BY w"""
    assert len(set(counts(tuned, query, SMALL_TASKS))) > 1
    assert "ReusedExchange" in tuned.check(query, SMALL_TASKS).plan
