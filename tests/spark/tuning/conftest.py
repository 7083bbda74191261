"""Skewed tables in the plugin's session, and what the tuning rules say about a query."""

from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from query.conftest import Warehouse

from bench.spark_session import last_plan, read_parquet

# None unsets.
DEFAULTS = {
    "spark.sql.shuffle.partitions": None,
    "spark.sql.autoBroadcastJoinThreshold": -1,
    "spark.sql.files.maxPartitionBytes": "512k",
}
# Stock Spark, which need not be slow for such small tables.
STOCK = {"spark.croupier.enabled": "false", "spark.sql.shuffle.partitions": 2, "spark.sql.files.maxPartitionBytes": "1g"}


@dataclass
class Run:
    result: object
    plan: str
    decisions: str


class Tuned:
    def __init__(self, spark):
        self.spark = spark
        log4j = spark._jvm.org.apache.logging.log4j
        self.log = spark._jvm.java.io.StringWriter()
        appender = log4j.core.appender.WriterAppender.createAppender(None, None, self.log, "tuning", False, True)
        appender.start()
        name = "org.apache.spark.sql.croupier.tuning.Tuning"
        log4j.core.config.Configurator.setLevel(name, log4j.Level.INFO)
        logger = log4j.LogManager.getLogger(name)
        logger.addAppender(appender)
        logger.setAdditive(False)

    @contextmanager
    def settings(self, values):
        def assign(chosen):
            for key, value in chosen.items():
                self.spark.conf.unset(key) if value is None else self.spark.conf.set(key, str(value))

        given = self.spark.conf.getAll
        assign(DEFAULTS | values)
        try:
            yield
        finally:
            assign({key: given.get(key) for key in DEFAULTS | values})

    def observe(self, action, settings=None):
        self.log.getBuffer().setLength(0)
        with self.settings(settings or {}):
            return Run(action(), last_plan(self.spark), self.log.toString())

    def run(self, query, settings=None):
        return self.observe(lambda: self.spark.sql(query).toArrow(), settings)

    def check(self, query, settings=None, ordered=False):
        """Holds the rows to those of stock Spark."""

        def arranged(table):
            table = table.rename_columns([str(index) for index in range(table.num_columns)])
            return table if ordered else table.sort_by([(name, "ascending") for name in table.column_names])

        ours, stock = self.run(query, settings), self.run(query, STOCK)
        assert not stock.decisions
        assert arranged(ours.result).equals(arranged(stock.result)), ours.plan
        return ours

    def rows_read_by_tasks(self):
        """Of each task in the latest stage."""
        store = self.spark._jsc.sc().statusStore()
        tasks = store.taskList(store.stageList(None, False, False, self.spark.sparkContext._gateway.new_array(self.spark._jvm.double, 0), None).head().stageId(), 0, 10_000)
        return [tasks.apply(i).taskMetrics().get().shuffleReadMetrics().recordsRead() for i in range(tasks.size())]


@pytest.fixture(scope="session")
def skewed_tables(tmp_path_factory):
    return Warehouse(None, tmp_path_factory.mktemp("skewed")).tables


@pytest.fixture(scope="session")
def observer(plugin):
    return Tuned(plugin)


@pytest.fixture
def tuned(observer, skewed_tables):
    for name, path in skewed_tables.items():
        read_parquet(observer.spark, path).createOrReplaceTempView(name)
    return observer
