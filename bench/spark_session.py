"""A Spark session on loopback, for benchmarks and tests."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def start_spark(scratch: Path, settings: Mapping[str, object], master: str = "local[2]") -> Any:
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    common = {
        "spark.driver.host": "127.0.0.1",
        "spark.local.dir": str(scratch / "local"),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.master(master).config(map={**common, **settings}).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    return session


def in_own_process(function: Callable[..., T], *arguments: object) -> T:
    """A process can start only one JVM, whose class path and heap are then fixed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


@cache
def read_parquet(session: Any, path: Path) -> Any:
    """Lists the files once, so that a timed job can leave that out."""
    return session.read.parquet(str(path))


def last_plan(session: Any) -> str:
    """The tree of the latest SQL execution's final plan. Writes have no other way to show theirs."""
    session._jsc.sc().listenerBus().waitUntilEmpty()
    latest = session._jsparkSession.sharedState().statusStore().executionsList().last()
    return latest.physicalPlanDescription().split("\n\n")[0].split("== Initial Plan ==")[0]


def shuffle_bytes_written(session: Any) -> int:
    """By all tasks so far."""
    context = session._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(False)
    return sum(executors.apply(index).totalShuffleWrite() for index in range(executors.size()))
