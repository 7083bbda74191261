"""Event logs of any size, made by repeating parts of logs that Spark wrote, with new ids each time."""

import re
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

LOGS = Path(__file__).resolve().parent.parent / "tests/report/logs/4.1"


def lines_of(name: str) -> list[bytes]:
    return pa.input_stream(LOGS / f"{name}.zstd", compression="zstd").read().splitlines(keepends=True)


def repeat(
    path: Path,
    size: int,
    head: Iterable[bytes],
    body: Iterable[bytes],
    tail: Iterable[bytes],
    ids: bytes,
    step: int,
) -> int:
    """Each copy of the body adds `step` to the numbers that follow `ids`. Returns the number of copies."""
    parts = re.split(rb"(" + ids + rb")(\d+)", b"".join(body))
    numbers = [int(part) for part in parts[2::3]]
    copies = 0
    with path.open("wb") as log:
        log.writelines(head)
        while log.tell() < size:
            parts[2::3] = [b"%d" % (number + copies * step) for number in numbers]
            log.write(b"".join(parts))
            copies += 1
        log.writelines(tail)
    return copies


def many_queries(path: Path, size: int, name: str = "healthy") -> int:
    """An application that runs the same queries again and again."""
    lines = lines_of(name)
    first = next(index for index, line in enumerate(lines) if b"SQLExecutionStart" in line)
    ids = rb'"(?:Stage ID|Job ID|executionId|RDD ID)":|"spark.sql.execution.id":"'
    return repeat(path, size, lines[:first], lines[first:-1], lines[-1:], ids, 1000)


def many_tasks(path: Path, size: int) -> int:
    """An application whose last stage has 400 tasks for each copy."""
    lines = lines_of("tiny_partitions")
    tasks = [index for index, line in enumerate(lines) if re.match(rb'.{23}Task\w+","Stage ID":1,', line)]
    first, end = tasks[0], tasks[-1] + 1
    return repeat(path, size, lines[:first], lines[first:end], lines[end:], rb'"Index":', 400)
