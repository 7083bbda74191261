"""The child process that generates a case's tables, or runs one peer on it and prints its best time."""

import os
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from bench.case import Data, Paths, all_cases

SPARK_MEMORY_MIB = 8192


def start(engine: str, memory_mib: int | None, scratch: Path) -> Any:
    if engine == "polars":
        import polars

        return polars
    if engine == "duckdb":
        import duckdb

        db = duckdb.connect(
            config={"preserve_insertion_order": False, "temp_directory": str(scratch / "spill")}
        )
        db.execute("SET enable_progress_bar = false")
        if memory_mib:
            db.execute(f"SET memory_limit = '{memory_mib}MiB'")
        return db

    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.memory": f"{SPARK_MEMORY_MIB}m",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(scratch / "spill"),
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def main(engine: str, name: str, root: str, scale: str, out: str, memory_mib: str, runs: str) -> None:
    case = all_cases()[name]
    data = Data(Path(root), float(scale))
    paths = Paths({alias: data.path(table) for alias, table in case.tables.items()}, Path(out))
    if engine == "generate":
        return
    peer = start(engine, int(memory_mib) or None, paths.out.parent)
    times = []
    for _ in range(int(runs)):
        shutil.rmtree(paths.out, ignore_errors=True)
        began = time.perf_counter()
        case.peers[engine](peer, paths)
        times.append(time.perf_counter() - began)
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
