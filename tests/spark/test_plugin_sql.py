"""The engine's own SQL tests and TPC-H give the same answers with the plugin on and off."""

import re

import pytest
from query.conftest import Warehouse
from query.test_adaptive_queries import JOINED, WINDOWS
from spark.plugin_support import NO_AQE, NO_BROADCAST, ON, same_answers, settings
from sql.case_files import CASES, recorded

from bench import tpch_data

NATIVE_ROWS = ON | {
    "spark.croupier.convertRows": "always",
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation",
}
SPARKS_OWN = re.compile(
    r"- (?:\*\(\d+\) )?(?!Croupier)(\w*(?:Join|Aggregate)|Window\w*|Sort|Exchange|Filter|FileScan)\b"
)


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


def all_native(spark, query, conf=None, ordered=False):
    plan = same_answers(spark, query, native=["Scan"], conf=conf, ordered=ordered)
    assert not SPARKS_OWN.findall(plan), plan


class WithPlugin:
    """Stands for a session whose new sessions have the plugin on."""

    def __init__(self, spark):
        self.spark = spark

    def newSession(self):  # noqa: N802
        session = self.spark.newSession()
        for key, value in NATIVE_ROWS.items():
            session.conf.set(key, value)
        return session


@pytest.mark.parametrize(
    ("name", "node"),
    [
        ("windows", "Window"),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("grouping", "HashAggregate"),
                ("joins", "BroadcastHashJoin"),
                ("large", "Exchange"),
                ("partitioning", "Exchange"),
                ("select", "Project"),
                ("subqueries", "BroadcastHashJoin"),
                ("tables", "Scan"),
            ]
        ),
    ],
)
def test_recorded_cases(spark, tmp_path, name, node):
    executions = spark._jsparkSession.sharedState().statusStore()
    before = executions.executionsList().lastOption()
    path = CASES / f"{name}.sql"
    assert recorded(WithPlugin(spark), path, tmp_path) == path.read_text()

    spark._jsc.sc().listenerBus().waitUntilEmpty()
    first = before.get().executionId() + 1 if before.isDefined() else 0
    ran = spark._jvm.scala.jdk.javaapi.CollectionConverters.asJava(executions.executionsList())
    plans = [run.physicalPlanDescription() for run in ran if run.executionId() >= first]
    assert sum(f"Croupier{node}" in plan for plan in plans) >= 5


@pytest.fixture(scope="module")
def facts(spark, tmp_path_factory):
    session = spark.newSession()
    session.conf.set("spark.sql.files.maxPartitionBytes", "2m")
    for name, path in Warehouse(None, tmp_path_factory.mktemp("warehouse")).tables.items():
        session.read.parquet(str(path)).createTempView(name)
    return session


OUTER = ["INNER", "LEFT", "RIGHT", "FULL"]
SKEWED = [
    *(f"SELECT {JOINED} FROM facts {kind} JOIN dims ON hot = dk" for kind in OUTER),
    *(f"SELECT {JOINED} FROM dims {kind} JOIN facts ON hot <=> dk AND v < w" for kind in OUTER),
    *(f"SELECT id FROM facts {kind} JOIN dims ON hot = dk AND v < w" for kind in ["SEMI", "ANTI"]),
    *(f"SELECT w FROM dims {kind} JOIN facts ON hot = dk" for kind in ["SEMI", "ANTI"]),
    *(
        f"SELECT a.id FROM facts a {kind} JOIN facts b ON a.hot = b.hot AND a.id <> b.id"
        for kind in ["SEMI", "ANTI"]
    ),
    """SELECT key, count(*), sum(w) FROM (SELECT CASE WHEN id % 2 = 0 THEN k END AS key FROM facts)
       LEFT JOIN dims ON key = dk GROUP BY key""",
    "SELECT s, count(*), sum(price), min(tag), max(t) FROM facts GROUP BY s",
    "SELECT hot, count(DISTINCT s), sum(v) FROM facts GROUP BY hot",
    "SELECT tag, count(DISTINCT k), sum(DISTINCT v), count(DISTINCT s), max(s) FROM facts GROUP BY tag",
    "SELECT count(DISTINCT k), count(DISTINCT hot), count(*) FROM facts",
    "SELECT DISTINCT hot, tag FROM facts",
    "SELECT CASE WHEN id % 3 = 0 THEN -1 ELSE id END AS key, count(*), max(s) FROM facts GROUP BY 1",
    # Spark takes quadratic time over frames whose start moves.
    *(
        f"SELECT id, {calls.replace('(w', f'({keys}')} FROM facts" + " WHERE id < 2000" * ("ROWS" in calls)
        for calls in WINDOWS
        for keys in ["PARTITION BY hot", ""]
    ),
    "SELECT id FROM (SELECT id, rank() OVER (PARTITION BY tag ORDER BY t DESC) n FROM facts) WHERE n <= 3",
    f"SELECT {JOINED} FROM facts JOIN (SELECT * FROM dims WHERE w * 7 % 500 < 2) ON k = dk",
    """SELECT k, n, m FROM (SELECT k, count(*) AS n FROM facts GROUP BY k)
       FULL JOIN (SELECT t, max(s) AS m FROM facts GROUP BY t) ON k = t""",
    "SELECT /*+ REBALANCE(hot) */ id, hot FROM facts",
]
SPLITTING = {
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "10k",
    "spark.sql.adaptive.skewJoin.skewedPartitionFactor": "1.5",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "50k",
}
MODES = {"default": {}, "split": NO_BROADCAST | SPLITTING, "static": NO_BROADCAST | NO_AQE}


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("query", SKEWED, ids=range(len(SKEWED)))
def test_adaptive_queries(facts, mode, query):
    all_native(facts, f"SELECT count(*), sum(xxhash64(*) % 1000000007) FROM ({query})", MODES[mode])


@pytest.mark.slow
@pytest.mark.parametrize("tail", ["", "LIMIT 5", "LIMIT 30000 OFFSET 100"])
def test_order_and_limit(facts, tail):
    same_answers(
        facts, f"SELECT id, s FROM facts ORDER BY hot DESC, s, id {tail}", native=["Scan"], ordered=True
    )


@pytest.fixture(scope="module")
def tpch(spark, tmp_path_factory):
    session = spark.newSession()
    # The smallest scale at which every query has rows to give.
    for name, path in tpch_data.generate(tmp_path_factory.mktemp("tpch"), 0.05).items():
        session.read.parquet(str(path)).createTempView(name)
    return session, tpch_data.queries()


QUICK = [1, 11, 21]


@pytest.mark.parametrize("number", QUICK + slow(*(n for n in range(1, 23) if n not in QUICK)))
@pytest.mark.parametrize("mode", ["default", *slow("shuffled_without_ansi")])
def test_tpch(tpch, mode, number):
    session, queries = tpch
    with settings(session, {} if mode == "default" else NO_BROADCAST | {"spark.sql.ansi.enabled": "false"}):
        all_native(session, queries[number], ordered=True)
