"""Keyed collections beside PySpark's RDDs: the same scripts, with Python functions, on the same cores.

Both are warm, and both must give the same answer. Croupier's workers are started before the clock, as are
PySpark's.
"""

import argparse
import contextlib
import importlib.metadata
import os
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.case import Data, Table, markdown_header, markdown_row
from bench.peers import start

PARTS = 4
RATINGS = 4_000_000
USERS = 500_000


def text_table(name: str, usual_rows: int, line: Callable[[int, random.Random, Data], str]) -> Table:
    def make(folder: Path, data: Data) -> None:
        chance = random.Random(1)
        for part in range(PARTS):
            numbers = range(part, data.rows(usual_rows), PARTS)
            (folder / f"part-{part}").write_text("".join(f"{line(n, chance, data)}\n" for n in numbers))

    return Table(name, make)


RATING_LINES = text_table(
    "rating_lines",
    RATINGS,
    lambda _, chance, data: (
        f"{chance.randrange(data.rows(USERS))},{chance.randrange(20_000)},{chance.randint(1, 5)}"
    ),
)
USER_LINES = text_table("user_lines", USERS, lambda user, chance, _: f"{user},city-{chance.randrange(500)}")


def jobs(context: Any, ratings: str, users: str) -> dict[str, Callable[[], object]]:
    def fields(path: str) -> Any:
        return context.textFile(path).map(lambda line: line.split(","))

    def totals(pairs: Any) -> object:
        sums = pairs.reduceByKey(lambda a, b: a + b).values()
        return sums.aggregate(
            (0, 0), lambda t, v: (t[0] + 1, t[1] + v), lambda a, b: (a[0] + b[0], a[1] + b[1])
        )

    def stars_by_user() -> Any:
        return fields(ratings).map(lambda f: (int(f[0]), int(f[2])))

    def join() -> object:
        cities = fields(users).map(lambda f: (int(f[0]), f[1]))
        return stars_by_user().join(cities).map(lambda row: row[1][0] * len(row[1][1])).sum()

    return {
        "reduceByKey, few keys": lambda: totals(fields(ratings).map(lambda f: (f[1], 1))),
        "reduceByKey, many keys": lambda: totals(stars_by_user()),
        "reduceByKey, tuple keys": lambda: totals(fields(ratings).map(lambda f: ((f[0], f[2]), 1))),
        "join": join,
        "groupByKey": lambda: stars_by_user().groupByKey().map(lambda group: max(group[1])).sum(),
        "sortByKey": lambda: stars_by_user().sortByKey().keys().mapPartitions(lambda keys: [max(keys)]).max(),
    }


def processor_seconds() -> float:
    """Of this process and all below it."""
    import psutil

    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def measure(job: Callable[[], object], runs: int) -> tuple[float, float, object]:
    """The least wall and processor seconds, and the answer."""
    walls, processors = [], []
    for _ in range(runs):
        processor, wall = processor_seconds(), time.perf_counter()
        answer = job()
        walls.append(time.perf_counter() - wall)
        processors.append(processor_seconds() - processor)
    return min(walls), min(processors), answer


def main(options: argparse.Namespace) -> None:
    import croupier

    data = Data(options.data, options.scale)
    paths = str(data.path(RATING_LINES)), str(data.path(USER_LINES))
    print(
        f"Seconds on {os.cpu_count()} cores, best of {options.runs}, for {data.rows(RATINGS):,} ratings and "
        f"{data.rows(USERS):,} users; pyspark {importlib.metadata.version('pyspark')}\n"
    )
    print(markdown_header(["job", "croupier", "pyspark", "speed-up", "processor seconds, ours / theirs"]))
    with tempfile.TemporaryDirectory() as scratch:
        session = croupier.Session(memory=f"{options.memory}m" if options.memory else None)
        spark = start("spark", None, Path(scratch))
        for context in session.sparkContext, spark.sparkContext:
            context.parallelize(range(10_000)).map(lambda n: (n % 10, n)).reduceByKey(max).count()
        theirs = jobs(spark.sparkContext, *paths)
        for name, job in jobs(session.sparkContext, *paths).items():
            our_wall, our_processor, our_answer = measure(job, options.runs)
            wall, processor, answer = measure(theirs[name], options.runs)
            if our_answer != answer:
                raise RuntimeError(f"{name}: Croupier gave {our_answer} and PySpark {answer}")
            times = [f"{our_wall:.2f}", f"{wall:.2f}", f"{wall / our_wall:.2f}x"]
            print(markdown_row([name, *times, f"{our_processor:.1f} / {processor:.1f}"]), flush=True)
        spark.stop()
