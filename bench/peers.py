"""The child process that generates a case's tables, or runs one peer on it and prints its best time."""

import shutil
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench.case import Data, Paths, all_cases
from bench.spark_session import start_spark

SPARK_MEMORY_MIB = 8192


def start_timed_spark(scratch: Path, settings: Mapping[str, str]) -> Any:
    # The other engines write timestamps this way too.
    as_micros = {"spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS"}
    return start_spark(scratch, {**as_micros, **settings}, "local[*]")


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
    return start_timed_spark(scratch, {"spark.driver.memory": f"{SPARK_MEMORY_MIB}m"})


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
