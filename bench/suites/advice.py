"""Each mistuned Spark job is diagnosed, and then run again with the settings of its finding."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.case import BUILD, markdown_header, markdown_row
from bench.mistuned_jobs import MISTUNED, SparkJob, logged_session

ROWS = 4_000_000
MIB = 1 << 20


@dataclass
class Outcome:
    seconds: float
    spill_bytes: int
    findings: list[dict[str, Any]]


def run(job: SparkJob, settings: Mapping[str, str], rows: int) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        with logged_session(job.name, {**job.settings, **settings}, Path(scratch)) as spark:
            began = time.perf_counter()
            job.run(spark, rows)
            seconds = time.perf_counter() - began
        command = [str(BUILD / "croupier"), "diagnose", f"{scratch}/events", "--json"]
        diagnosis = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return Outcome(seconds, sum(stage["spill_bytes"] for stage in diagnosis["stages"]), diagnosis["findings"])


def try_advice(job: SparkJob, rows: int, runs: int) -> bool:
    # The run that is diagnosed also warms the JVM, so it is not timed.
    found = [finding for finding in run(job, {}, rows).findings if finding["kind"] == job.finding]
    if not found:
        print(markdown_row([job.name, f"no {job.finding} was found"]), flush=True)
        return False
    advice = found[0]["settings"]
    pairs = [(run(job, {}, rows), run(job, advice, rows)) for _ in range(runs)]
    before, after = (min(side, key=lambda outcome: outcome.seconds) for side in zip(*pairs, strict=True))
    left = sorted({finding["kind"] for _, advised in pairs for finding in advised.findings})
    cells = [
        job.name,
        ", ".join(f"{key.rpartition('.')[2]}={value}" for key, value in advice.items()),
        f"{before.seconds:.2f} / {after.seconds:.2f}",
        f"{before.seconds / after.seconds:.2f}x",
        f"{before.spill_bytes / MIB:.0f} / {after.spill_bytes / MIB:.0f}",
        ", ".join(left) or "none",
    ]
    print(markdown_row(cells), flush=True)
    gains = after.seconds < before.seconds or before.spill_bytes > after.spill_bytes == 0
    return gains and job.finding not in left


def main(options: argparse.Namespace) -> None:
    rows = int(ROWS * options.scale)
    print(f"Spark on {rows:,} rows and 2 cores, before / after the advice, best of {options.runs}\n")
    print(
        markdown_header(["job", "advice", "seconds", "speed-up", "spill MiB", "findings after"]), flush=True
    )
    failed = [job.name for job in MISTUNED if not try_advice(job, rows, options.runs)]
    if failed:
        sys.exit(f"the advice did not help {', '.join(failed)}")
