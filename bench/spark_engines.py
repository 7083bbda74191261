"""Runs jobs in one session of stock Spark, Spark with Comet, or Spark with the plugin."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.case import BUILD, CACHE, Case, Data, Paths, all_cases
from bench.peers import start_timed_spark
from bench.spark_session import last_plan, read_parquet, shuffle_bytes_written
from bench.tables import EVENTS

COMET_NAME, COMET_VERSION = "comet-spark-spark4.1_2.13", "1.2.0"
# How the names of each engine's own plan nodes start.
NODE_PREFIXES = {"spark": None, "comet": "Comet", "plugin": "Croupier"}
WARM_UP_SCALE = 0.02


@dataclass
class Outcome:
    seconds: float
    shuffle_bytes: int
    is_native: bool
    rows: list[tuple[Any, ...]]  # a query's answer, or a checksum of what was written


@dataclass
class Request:
    engine: str
    jobs: Sequence[str]
    data: Data
    memory_mib: int
    runs: int


def shuffle_case(partitions: int) -> Case:
    def job(spark: Any, paths: Paths) -> object:
        shuffled = read_parquet(spark, paths.tables["t"]).repartition(partitions, "user_id")
        return [(len(shuffled.take(1)),)]  # all rows are written, and few tasks start to read them

    return Case(str(partitions), {"t": EVENTS}, lambda _: [], {"spark": job})


def spark_cases() -> dict[str, Case]:
    return all_cases() | {f"shuffle/{count}": shuffle_case(count) for count in [200, 10_000]}


def comet_jar() -> Path:
    jar = CACHE / "jars" / f"{COMET_NAME}-{COMET_VERSION}.jar"
    if not jar.exists():
        artifact = f"-Dartifact=org.apache.datafusion:{COMET_NAME}:{COMET_VERSION}"
        subprocess.run(
            ["mvn", "-q", "dependency:copy", artifact, f"-DoutputDirectory={jar.parent}"], check=True
        )
    return jar


def settings_of(engine: str, memory_mib: int) -> dict[str, str]:
    if engine == "spark":
        return {"spark.driver.memory": f"{memory_mib}m"}
    halves = {
        "spark.driver.memory": f"{memory_mib // 2}m",
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": f"{memory_mib // 2}m",
    }
    if engine == "plugin":
        jar = os.environ.get("CROUPIER_JAR", str(BUILD / "croupier.jar"))
        return halves | {"spark.jars": jar, "spark.plugins": "croupier.spark.CroupierPlugin"}
    return halves | {
        "spark.driver.extraClassPath": str(comet_jar()),
        "spark.plugins": "org.apache.spark.CometPlugin",
        "spark.shuffle.manager": "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
    }


def checksum(table: Path) -> list[tuple[Any, ...]]:
    import duckdb

    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    rows = db.read_parquet(f"{table}/**/*.parquet", hive_partitioning=True)
    return rows.aggregate(f"count(*), sum(hash({', '.join(sorted(rows.columns))}))").fetchall()


def run_job(spark: Any, case: Case, data: Data, out: Path) -> tuple[float, Any]:
    paths = Paths({alias: data.path(table) for alias, table in case.tables.items()}, out)
    for path in paths.tables.values():
        read_parquet(spark, path)
    shutil.rmtree(out, ignore_errors=True)
    began = time.perf_counter()
    answer = case.peers["spark"](spark, paths)
    return time.perf_counter() - began, answer


def measure(spark: Any, case: Case, request: Request, out: Path) -> Outcome:
    before = shuffle_bytes_written(spark)
    runs = [run_job(spark, case, request.data, out) for _ in range(request.runs)]
    answer = runs[-1][1]
    prefix = NODE_PREFIXES[request.engine]
    return Outcome(
        min(seconds for seconds, _ in runs),
        (shuffle_bytes_written(spark) - before) // request.runs,
        prefix is not None and prefix in last_plan(spark),
        checksum(out) if answer is None else [tuple(row) for row in answer],
    )


def run_all(request: Request, scratch: Path) -> dict[str, Outcome]:
    """A job that fails is left out."""
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    cases = spark_cases()
    small = Data(request.data.root, min(WARM_UP_SCALE, request.data.scale))
    spark = start_timed_spark(scratch, settings_of(request.engine, request.memory_mib))
    outcomes = {}
    for name in request.jobs:
        try:
            if not name.startswith("shuffle/"):  # these count bytes, not seconds
                run_job(spark, cases[name], small, scratch / "out")
            outcomes[name] = measure(spark, cases[name], request, scratch / "out")
            print(f"{request.engine} {name} {outcomes[name].seconds:.2f}", file=sys.stderr)
        except (PySparkException, Py4JJavaError) as error:
            print(f"{request.engine} failed on {name}: {str(error)[:400]}", file=sys.stderr)
    spark.stop()
    return outcomes
