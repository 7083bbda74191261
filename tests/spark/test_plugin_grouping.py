"""Aggregates and windows, also with a partial step in one engine and the final step in the other."""

import pytest
from pyspark.errors import ArithmeticException
from spark.plugin_support import NO_AQE, NO_BROADCAST, ON, explained, same_answers, settings

LEGACY = {"spark.sql.ansi.enabled": "false"}
# Quarters add up without rounding, in any order. In group 6 every value is null.
COLUMNS = """id, int(id % 7) AS k, int(v) AS i, v / 4 AS d, CAST(v / 4 AS DECIMAL(6,2)) AS small,
    CAST(v / 4 AS DECIMAL(15,2)) AS wide, CAST(v AS DECIMAL(38,0)) * 1e35BD AS huge,
    v * 100000000000000000 AS l, 's' || v AS s, v > 0 AS b,
    element_at(array(0D, -0D, double('NaN'), NULL), int(id % 4) + 1) AS z"""
# Spark alone computes exp, so a step that holds this stays there.
TRUE_IN_SPARK = "exp({}) > 0"


@pytest.fixture(scope="module")
def session(spark, tmp_path_factory):
    session = spark.newSession()
    path = str(tmp_path_factory.mktemp("grouping") / "rows")
    values = "SELECT id, if(id % 7 = 6 OR id % 5 = 0, NULL, id * 37 % 101 - 30) AS v FROM range(0, 700, 1, 2)"
    session.sql(f"SELECT {COLUMNS} FROM ({values})").write.parquet(path)
    session.read.parquet(path).createTempView("t")
    session.conf.set("spark.croupier.convertRows", "always")
    return session


def aggregates(plan):
    """For each aggregate from the top down, whether it is native."""
    return ["Croupier" in line for line in plan.splitlines() if "Aggregate" in line]


FUNCTIONS = {
    "sums": "count(*), count(i, s), sum(i), sum(d), sum(small), sum(wide), avg(i), avg(small), avg(wide)",
    "extremes": """min(s), max(s), min(d), max(wide), bool_and(b), count_if(b), max(struct(i, s)),
        round(stddev(i), 9)""",
    "picks": "first(k), last(if(k > 3, k, NULL)), first(if(id > 50, k, NULL), true), last(i * 0, true)",
    "filters": """count(*) FILTER (WHERE b), sum(wide) FILTER (WHERE NOT b), avg(i) FILTER (WHERE k = 1),
        first(k) FILTER (WHERE k > 2 AND id > 99), last(i * 0) FILTER (WHERE b)""",
    "lists": """sort_array(collect_list(s)), sort_array(collect_list(wide * 1e9BD)),
        size(collect_list(map(k, d))),
        sort_array(collect_list(struct(b, tinyint(i), huge, array(s, NULL), small)))""",
}


@pytest.mark.parametrize("functions", FUNCTIONS)
@pytest.mark.parametrize(
    "native", [[True, True], [True, False], [False, True]], ids=["both", "final", "partial"]
)
def test_buffers_pass_between_the_engines(session, functions, native):
    above = "true" if native[0] else TRUE_IN_SPARK.format("count(*)")
    below = "true" if native[1] else TRUE_IN_SPARK.format("id")
    query = f"SELECT k, {FUNCTIONS[functions]}, {above}, max({below}) FROM t GROUP BY k"
    assert aggregates(same_answers(session, query)) == native


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT {FUNCTIONS['sums']}, first(s), collect_list(s), stddev(d) FROM t WHERE id < 0",
        """SELECT k, count(DISTINCT s), sum(DISTINCT wide) FILTER (WHERE b), avg(DISTINCT i), max(s)
           FROM t GROUP BY k""",
        "SELECT b, sum(DISTINCT i), avg(wide), sort_array(collect_list(k)) FROM t GROUP BY b",
        "SELECT z, struct(z), count(*) FROM t GROUP BY z",
        "SELECT sum(i) FROM t GROUP BY s",
        "SELECT k, b, grouping_id(), try_sum(huge), try_avg(huge) FROM t WHERE i >= 0 GROUP BY CUBE (k, b)",
    ],
    ids=["empty", "distincts", "one_distinct", "zeros", "unused_keys", "cube"],
)
def test_forms_of_aggregation(session, query):
    assert all(aggregates(same_answers(session, query, conf=NO_AQE)))


def test_spark_finishes_groups_of_normalized_floats(session):
    query = f"SELECT if(b, z, -z) AS x, count(*), {TRUE_IN_SPARK.format('count(*)')} FROM t GROUP BY x"
    assert aggregates(same_answers(session, query)) == [False, True]


def test_without_ansi_mode_sums_wrap_or_become_null(session):
    query = "SELECT k, sum(l), sum(huge), avg(huge), sum(if(k = 1, huge, i)) FROM t WHERE i >= 0 GROUP BY k"
    assert all(aggregates(same_answers(session, query, conf=LEGACY)))


@pytest.mark.parametrize("column", ["l", "huge"])
def test_in_ansi_mode_an_overflowing_sum_fails_as_in_spark(session, column):
    for conf in [{}, ON]:
        with settings(session, conf), pytest.raises(ArithmeticException) as failure:
            session.sql(f"SELECT k, sum({column}) FROM t GROUP BY k").collect()
        assert failure.value.getCondition() == "ARITHMETIC_OVERFLOW"


def test_a_partial_aggregate_that_stands_down_loses_nothing(session):
    groups = """SELECT id % 250000 AS g, count(*) AS n, sum(decimal(id)) AS s, avg(id) AS a
        FROM range(0, 400000, 1, 1) GROUP BY g"""
    same_answers(
        session,
        f"SELECT count(*), sum(hash(g, n, s, a)) FROM ({groups})",
        native=["HashAggregate"],
    )


WINDOWS = {
    "rows": """row_number() OVER o, ntile(3) OVER o, lag(s) OVER o, lead(i, 2, -1) OVER o,
        lag(i, -1, k) OVER o""",
    "ranks": "rank() OVER p, dense_rank() OVER p, percent_rank() OVER p, cume_dist() OVER p, sum(i) OVER p",
    "running": """sum(d / 3) OVER o, avg(wide) OVER o, collect_list(s) OVER o, last(s, true) OVER o,
        count(*) OVER o, sum(small) OVER o""",
    "without_ansi": """min(s) OVER r, sum(l) OVER r, sum(wide) OVER r, avg(i) OVER r, first(i) OVER r,
        sum(if(b, huge, 0)) OVER o""",
}


@pytest.mark.parametrize("calls", WINDOWS)
def test_windows(session, calls):
    conf = LEGACY if calls == "without_ansi" else {}
    query = f"""SELECT id, {WINDOWS[calls]} FROM t WINDOW o AS (PARTITION BY k ORDER BY id),
        p AS (PARTITION BY z ORDER BY i DESC NULLS FIRST),
        r AS (PARTITION BY k ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING)"""
    assert "- Window" not in same_answers(session, query, native=["Window"], conf=conf)


@pytest.mark.parametrize("rank", ["rank", "dense_rank"])
def test_a_limit_on_a_rank_cuts_rows_before_the_shuffle(session, rank):
    ranked = f"SELECT id, {rank}() OVER (PARTITION BY b ORDER BY s DESC, k) AS n FROM t"
    same_answers(session, f"SELECT * FROM ({ranked}) WHERE n <= 4", native=["WindowGroupLimit", "Window"])


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("sum(d) OVER (ORDER BY id ROWS 2 PRECEDING)", "could round"),
        ("sum(i) OVER (ORDER BY id RANGE 2 PRECEDING)", "RANGE frame"),
        ("collect_set(i)", "collect_set"),
    ],
)
def test_what_could_differ_stays_in_spark(session, call, reason):
    with settings(session, ON):
        assert reason in explained(session.sql(f"SELECT {call} FROM t")).split("stays in Spark:", 1)[1]


def test_a_runtime_bloom_filter_runs_natively_and_drops_the_same_rows(session):
    conf = (
        NO_BROADCAST
        | NO_AQE
        | {"spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold": "1"}
    )
    query = "SELECT a.id, b.s FROM t a JOIN t b ON a.id = b.id + 1 WHERE b.k = 2"
    plan = same_answers(session, query, conf=conf)
    assert [
        "Croupier" in line for line in plan.splitlines() if "might_contain" in line and "Filter " in line
    ] == [True]

    def passed():
        frame = session.sql(query)
        frame.collect()
        exchange = frame._jdf.queryExecution().executedPlan()
        while "might_contain" not in exchange.simpleString(100):
            exchange = exchange.children().head()
        return exchange.metrics().apply("numOutputRows").value()

    with settings(session, conf):
        in_spark = passed()
        with settings(session, ON):
            assert passed() == in_spark < 200
