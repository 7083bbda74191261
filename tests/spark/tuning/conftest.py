"""Skewed tables in the plugin's session, and what the tuning rules say about a query."""

from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from query.conftest import Warehouse

from bench.spark_session import last_plan, read_parquet
from spark import plugin_support

PARTITIONS = "spark.sql.shuffle.partitions"
DEFAULTS = plugin_support.ON | plugin_support.NO_BROADCAST | {"spark.sql.files.maxPartitionBytes": "512k"}
# Stock Spark, which need not be slow for such small tables.
STOCK = {"spark.croupier.enabled": "false", PARTITIONS: 2, "spark.sql.files.maxPartitionBytes": "1g"}


@dataclass
class Run:
    result: object
    plan: str
    decisions: str


class Tuned:
    def __init__(self, spark):
        self.spark = spark
        self.expected = {}
        log4j = spark._jvm.org.apache.logging.log4j
        self.log = spark._jvm.java.io.StringWriter()
        appender = log4j.core.appender.WriterAppender.createAppender(
            None, None, self.log, "tuning", False, True
        )
        appender.start()
        name = "org.apache.spark.sql.croupier.tuning.Tuning"
        log4j.core.config.Configurator.setLevel(name, log4j.Level.INFO)
        logger = log4j.LogManager.getLogger(name)
        logger.addAppender(appender)
        logger.setAdditive(False)

    @contextmanager
    def settings(self, values):
        # The session's own count would be taken for the user's choice.
        with plugin_support.settings(self.spark, {PARTITIONS: "1"}):
            self.spark.conf.unset(PARTITIONS)
            with plugin_support.settings(
                self.spark, {key: str(value) for key, value in (DEFAULTS | values).items()}
            ):
                yield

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

        if query not in self.expected:
            stock = self.run(query, STOCK)
            assert not stock.decisions
            self.expected = {query: arranged(stock.result)}
        ours = self.run(query, settings)
        assert arranged(ours.result).equals(self.expected[query]), ours.plan
        return ours


@pytest.fixture(scope="session")
def skewed_tables(tmp_path_factory):
    return Warehouse(None, tmp_path_factory.mktemp("skewed")).tables


@pytest.fixture(scope="session")
def observer(spark):
    return Tuned(spark)


@pytest.fixture
def tuned(observer, skewed_tables):
    for name, path in skewed_tables.items():
        read_parquet(observer.spark, path).createOrReplaceTempView(name)
    return observer
