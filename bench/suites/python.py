"""The Python API: beside the command on large jobs, beside warm PySpark on a small one, and beside Polars on
a table in memory. "python/command", "python/small" and "python/partition" run one of the three.
"""

import argparse
import functools
import importlib.metadata
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench.case import BUILD, Data, markdown_header, markdown_row
from bench.layout_jobs import PARTITIONS
from bench.peers import start
from bench.tables import EVENTS, PARTS

SMALL_ROWS = 1000
SMALL_RUNS = 20
AGGREGATE = "SELECT user_id, count(*) AS events, sum(amount) AS spent FROM t GROUP BY user_id"


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def race(jobs: Sequence[Callable[[], object]], runs: int, out: Path) -> list[tuple[float, float]]:
    """Each job's least wall and processor seconds. They take turns, so that a slow spell hits all alike."""
    best = [(float("inf"), float("inf"))] * len(jobs)
    for _ in range(runs):
        for index, job in enumerate(jobs):
            shutil.rmtree(out, ignore_errors=True)
            processor, wall = processor_seconds(), time.perf_counter()
            result = job()
            wall, processor = time.perf_counter() - wall, processor_seconds() - processor
            del result
            best[index] = min(best[index][0], wall), min(best[index][1], processor)
    return best


def beside_the_command(options: argparse.Namespace, out: Path) -> None:
    import croupier

    events = Data(options.data, options.scale).path(EVENTS)
    limit: dict[str, Any] = {"memory": f"{options.memory}m"} if options.memory else {}

    def command(*arguments: object, **layout: object) -> Callable[[], object]:
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in (layout | limit).items()]
        line = [str(each) for each in (BUILD / "croupier", *arguments, "-o", out, "--quiet", *flags)]
        return functools.partial(subprocess.run, line, check=True, stdout=subprocess.DEVNULL)

    def repartition(**layout: Any) -> list[Callable[[], object]]:
        ours = functools.partial(croupier.repartition, events, out, **layout, **limit)
        return [ours, command("repartition", events, **layout)]

    def with_data_frame() -> None:
        table = croupier.Session(**limit).read.parquet(events)
        table.repartition(PARTITIONS, "user_id").write.parquet(out)

    jobs = {
        "hash": repartition(by="user_id", partitions=PARTITIONS),
        "hash, as a DataFrame": [with_data_frame, repartition(by="user_id", partitions=PARTITIONS)[1]],
        "hive": repartition(partition_by="day"),
        "sort": repartition(range_by="ts", sort_by="ts"),
        "aggregate": [
            lambda: croupier.sql(AGGREGATE, {"t": events}, output=out, **limit),
            command("sql", AGGREGATE, table=f"t={events}"),
        ],
    }
    print(markdown_header(["large job", "Python, s", "command, s", "time ratio", "processor ratio"]))
    for name, pair in jobs.items():
        (wall, processor), (their_wall, their_processor) = race(pair, options.runs, out)
        ratios = [f"{wall / their_wall:.2f}", f"{processor / their_processor:.2f}"]
        print(markdown_row([name, f"{wall:.2f}", f"{their_wall:.2f}", *ratios]), flush=True)
    (start_up, _), (bare, _) = race(
        [
            functools.partial(
                subprocess.run, [sys.executable, "-c", code], check=True, cwd=BUILD.parent / "python"
            )
            for code in ("import croupier", "pass")
        ],
        options.runs,
        out,
    )
    print(f"\nNot in those times: {start_up - bare:.3f} s to import croupier.")


def small_jobs(session: Any, functions: Any, source: Path, out: Path) -> dict[str, Callable[[], object]]:
    rows = [(number, number % 10, f"name {number}") for number in range(SMALL_ROWS)]

    def totals(table: Any) -> object:
        return sorted(table.groupBy("key").agg(functions.sum("id"), functions.max("name")).collect())

    def read() -> Any:
        return session.read.parquet(str(source))

    if not source.exists():
        session.createDataFrame(rows, ["id", "key", "name"]).coalesce(1).write.parquet(str(source))
    return {
        "read, aggregate, collect": lambda: totals(read()),
        "from a list, aggregate, collect": lambda: totals(
            session.createDataFrame(rows, ["id", "key", "name"])
        ),
        "read, repartition, write": lambda: read().repartition(4, "key").write.parquet(str(out)),
    }


def beside_pyspark(options: argparse.Namespace, out: Path) -> None:
    from pyspark.sql import functions

    import croupier

    spark = start("spark", None, out.parent)
    # Its default of 200 partitions would only slow a job this small.
    spark.conf.set("spark.sql.shuffle.partitions", os.cpu_count())
    theirs = small_jobs(spark, functions, out.parent / "small", out)
    ours = small_jobs(croupier.Session(), croupier.functions, out.parent / "small", out)
    print(
        markdown_header(
            [f"{SMALL_ROWS:,} rows, best of {SMALL_RUNS}", "Croupier, ms", "PySpark, ms", "time ratio"]
        )
    )
    for name, job in ours.items():
        answers = []
        for each in job, theirs[name]:
            shutil.rmtree(out, ignore_errors=True)
            answers.append(each())
        if answers[0] != answers[1]:
            raise RuntimeError(f"{name}: Croupier and PySpark give different rows")
        [(wall, _)], [(their_wall, _)] = race([job], SMALL_RUNS, out), race([theirs[name]], SMALL_RUNS, out)
        times = [f"{wall * 1000:.1f}", f"{their_wall * 1000:.0f}", f"{wall / their_wall:.3f}"]
        print(markdown_row([name, *times]), flush=True)
    spark.stop()


def beside_polars(options: argparse.Namespace, out: Path) -> None:
    import polars
    import pyarrow.parquet

    import croupier

    files = sorted(Data(options.data, options.scale).path(EVENTS).glob("*.parquet"))
    events = pyarrow.parquet.read_table(files[: PARTS // 2])
    tables = {"events": events, "numbers": events.select(["event_id", "user_id", "ts", "day", "quantity"])}

    def partition(source: Any, **layout: Any) -> list[Any]:
        return [part.toArrow() for part in croupier.partition(source, **layout)]

    def by_hash(frame: Any) -> Any:
        hashed = frame.with_columns(part=polars.col("user_id").hash() % PARTITIONS)
        return hashed.partition_by("part", include_key=False, maintain_order=False)

    def by_value(frame: Any, key: str) -> Any:
        return frame.partition_by(key, maintain_order=False)

    titles = [
        f"{events.num_rows:,} rows in memory",
        "Croupier, s",
        "Polars, s",
        "speed-up",
        "in processor time",
    ]
    print(markdown_header(titles))
    for table_name, table in tables.items():
        # Polars gets the table in its own form, and in one piece, before the clock starts.
        frame = polars.DataFrame(table).rechunk()
        jobs: dict[str, tuple[dict[str, Any], Callable[[Any], object]]] = {
            f"{PARTITIONS} hash partitions": ({"by": "user_id", "partitions": PARTITIONS}, by_hash),
            "20 quantities": ({"partition_by": "quantity"}, functools.partial(by_value, key="quantity")),
            "365 days": ({"partition_by": "day"}, functools.partial(by_value, key="day")),
        }
        for name, (layout, theirs) in jobs.items():
            pair: list[Callable[[], object]] = [
                functools.partial(partition, table, **layout),
                functools.partial(theirs, frame),
            ]
            (wall, processor), (their_wall, their_processor) = race(pair, options.runs, out)
            ratios = [f"{their_wall / wall:.2f}x", f"{their_processor / processor:.2f}x"]
            print(
                markdown_row([f"{table_name}, {name}", f"{wall:.3f}", f"{their_wall:.3f}", *ratios]),
                flush=True,
            )


def main(options: argparse.Namespace) -> None:
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in ("polars", "pyspark"))
    print(f"On {os.cpu_count()} cores, best of {options.runs}; {versions}")
    parts = {"command": beside_the_command, "small": beside_pyspark, "partition": beside_polars}
    for name in [name for name in parts if f"python/{name}" in options.cases] or parts:
        print()
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options, Path(scratch) / "out")
