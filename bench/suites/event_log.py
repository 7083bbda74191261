"""`croupier diagnose` on 1 GB logs, beside a Python loop that only parses each line."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.case import BUILD, markdown_header, markdown_row
from bench.large_event_logs import many_queries, many_tasks

SHAPES: dict[str, Callable[[Path, int], int]] = {
    "one huge stage": many_tasks,
    "queries of 400 tasks": partial(many_queries, name="tiny_partitions"),
    "queries of 10 tasks": many_queries,
}


def diagnose(log: Path) -> tuple[float, int]:
    """The seconds and the peak MiB. Our own child would inherit our peak, so GNU time measures it."""
    command = [
        "time",
        "-f",
        "%M",
        BUILD / "croupier",
        "diagnose",
        log,
        "--json",
        "--report",
        log.with_suffix(".html"),
    ]
    began = time.perf_counter()
    result = subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return time.perf_counter() - began, int(result.stderr.split()[-1]) // 1024


def parse_in_python(log: Path) -> float:
    began = time.perf_counter()
    with log.open(encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)
    return time.perf_counter() - began


def main(options: argparse.Namespace) -> None:
    size = int(options.scale * 1e9)
    print(f"Seconds for an event log of {size / 1e9:g} GB, best of {options.runs}\n")
    print(markdown_header(["log", "croupier", "json.loads", "speed-up", "peak MiB"]), flush=True)
    for name, make in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "log")
            make(log, size)
            seconds, peaks = zip(*(diagnose(log) for _ in range(options.runs)), strict=True)
            theirs = min(parse_in_python(log) for _ in range(options.runs))
        ours = min(seconds)
        print(
            markdown_row([name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x", str(max(peaks))]),
            flush=True,
        )
