"""Spark jobs that each have one bad setting, and a way to run any job with its event log on."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NO_ADAPTATION = {"spark.sql.adaptive.enabled": "false"}
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}
PARTITIONS = "spark.sql.shuffle.partitions"


@dataclass(frozen=True)
class SparkJob:
    name: str
    finding: str | None  # the kind that its diagnosis must lead with
    run: Callable[[Any, int], object]  # takes the session and a number of rows
    settings: Mapping[str, str] = field(default_factory=dict)


@contextmanager
def logged_session(name: str, settings: Mapping[str, str], folder: Path) -> Iterator[Any]:
    """A new application on two cores, which logs to folder/events. Its JVM is reused by the next."""
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    (folder / "events").mkdir(parents=True)
    usual = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        # On a busy machine, a heartbeat that comes before the driver is ready fills the output with errors.
        "spark.executor.heartbeatInterval": "100s",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(folder / "events"),
        "spark.local.dir": str(folder / "local"),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.appName(name).config(map={**usual, **settings}).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    try:
        yield spark
    finally:
        spark.stop()
        # The first application's settings became the JVM's properties, which the next would inherit.
        for key in settings:
            type(spark.sparkContext)._jvm.System.clearProperty(key)


def orders(spark: Any, rows: int, customers: int, hot_percent: int = 0) -> Any:
    customer = f"if(id % 100 < {hot_percent}, 7, pmod(xxhash64(id), {customers}))"
    return spark.range(0, rows, 1, 8).selectExpr("id", f"{customer} AS customer_id", "hash(id) AS amount")


def customers(spark: Any, rows: int) -> Any:
    return spark.range(0, rows, 1, 2).selectExpr("id AS customer_id", "hex(xxhash64(id)) AS name")


def drain(frame: Any) -> None:
    frame.write.format("noop").mode("overwrite").save()


def skewed_join(spark: Any, rows: int, how: str = "inner") -> None:
    joined = orders(spark, rows, rows // 4, 85).join(customers(spark, rows // 4), "customer_id", how)
    drain(joined.selectExpr("sha2(concat(name, amount), 512)"))


def running_totals(spark: Any, rows: int, hot_percent: int = 0) -> None:
    total = "sum(amount) OVER (PARTITION BY customer_id ORDER BY id)"
    drain(orders(spark, rows, rows // 20, hot_percent).selectExpr(f"md5(string({total}))"))


def totals(spark: Any, rows: int) -> None:
    drain(orders(spark, rows // 10, rows // 100).groupBy("customer_id").sum("amount"))


def lookup(spark: Any, rows: int) -> None:
    drain(orders(spark, rows, rows // 200).join(customers(spark, rows // 200), "customer_id"))


MISTUNED = [
    SparkJob("skewed_join", "skew", skewed_join, {**NO_ADAPTATION, **NO_BROADCAST, PARTITIONS: "16"}),
    SparkJob("spill", "spill", running_totals, {PARTITIONS: "2", "spark.memory.fraction": "0.05"}),
    SparkJob("one_partition", "too_few_partitions", running_totals, {PARTITIONS: "1"}),
    SparkJob("tiny_partitions", "too_many_partitions", totals, {**NO_ADAPTATION, PARTITIONS: "400"}),
    SparkJob("shuffled_lookup", "missed_broadcast", lookup, NO_BROADCAST),
]
