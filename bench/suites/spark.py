"""The same jobs in stock Spark, in Spark with Comet and in Spark with the plugin, with equal total memory.

`spark` runs everything. `spark/yardstick`, `spark/tpch` and `spark/shuffle` run one table, and a job's own
name, such as `spark/hive` or `spark/q9`, runs one row.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench.case import BUILD, Data, markdown_header, markdown_row
from bench.peers import SPARK_MEMORY_MIB
from bench.spark_engines import NODE_PREFIXES, Outcome, Request, checksum, run_all, spark_cases
from bench.spark_session import in_own_process

# Each table takes its jobs from these suites.
TABLES = {"yardstick": ["layouts", "queries"], "tpch": ["tpch"], "shuffle": ["shuffle"]}
Outcomes = Mapping[str, Mapping[str, Outcome]]  # by engine, then by job


def chosen_jobs(patterns: list[str]) -> dict[str, list[str]]:
    def is_chosen(table: str, job: str) -> bool:
        return bool({"*", "spark", f"spark/{table}", f"spark/{job.partition('/')[2]}"} & set(patterns))

    names = spark_cases()
    return {
        table: jobs
        for table, suites in TABLES.items()
        if (jobs := [job for job in names if job.partition("/")[0] in suites and is_chosen(table, job)])
    }


def same_rows(ours: list[tuple[Any, ...]], expected: list[tuple[Any, ...]]) -> bool:
    """In any order. A sum of doubles depends on the order of its terms."""

    def exact_part(row: tuple[Any, ...]) -> str:
        return repr([value for value in row if not isinstance(value, float)])

    return len(ours) == len(expected) and all(
        math.isclose(a, b) if isinstance(a, float) and isinstance(b, float) else a == b
        for left, right in zip(sorted(ours, key=exact_part), sorted(expected, key=exact_part), strict=True)
        for a, b in zip(left, right, strict=True)
    )


def faults(job: str, outcomes: Outcomes, data: Data) -> list[str]:
    """Written rows are compared with the input, and answers with those of the first engine."""
    finished = {engine: by_job[job] for engine, by_job in outcomes.items() if job in by_job}
    if job.startswith("layouts/"):
        expected = checksum(data.path(spark_cases()[job].tables["t"]))
    else:
        expected = next((outcome.rows for outcome in finished.values()), [])
    return [
        *(f"{engine} failed" for engine in outcomes if engine not in finished),
        *(f"{engine} has other rows" for engine, o in finished.items() if not same_rows(o.rows, expected)),
        *(
            f"{engine} was not active"
            for engine, o in finished.items()
            if engine != "spark" and not o.is_native
        ),
    ]


def print_table(table: str, jobs: list[str], outcomes: Outcomes, found: Mapping[str, list[str]]) -> None:
    def figure(outcome: Outcome) -> float:
        return outcome.shuffle_bytes / (1 << 20) if table == "shuffle" else outcome.seconds

    figures = {
        engine: {job: figure(by_job[job]) for job in jobs if job in by_job}
        for engine, by_job in outcomes.items()
    }
    rivals = [engine for engine in outcomes if engine != "plugin" and "plugin" in outcomes]

    def print_row(label: str, values: Mapping[str, float], remark: str = "") -> None:
        cells = [f"{values[engine]:.2f}" if engine in values else "" for engine in outcomes]
        ratios = [
            f"{values[r] / values['plugin']:.2f}x" if {r, "plugin"} <= set(values) else "" for r in rivals
        ]
        print(markdown_row([label, *cells, *ratios, remark]))

    title = "MiB shuffled, by partitions" if table == "shuffle" else table
    print("\n" + markdown_header([title, *outcomes, *(f"{rival} / plugin" for rival in rivals), "checks"]))
    for job in jobs:
        values = {engine: by_job[job] for engine, by_job in figures.items() if job in by_job}
        print_row(job.partition("/")[2], values, "; ".join(found[job]) or "ok")
    complete = {engine: by_job.values() for engine, by_job in figures.items() if len(by_job) == len(jobs)}
    if table != "shuffle":
        print_row("total", {engine: sum(times) for engine, times in complete.items()})
        print_row("geometric mean", {e: statistics.geometric_mean(times) for e, times in complete.items()})


def main(options: argparse.Namespace) -> None:
    engines = options.engines or list(NODE_PREFIXES)
    tables = chosen_jobs(options.cases)
    if not tables or not set(engines) <= set(NODE_PREFIXES):
        sys.exit(f"{__doc__}\nThe engines are {','.join(NODE_PREFIXES)}.")
    if "plugin" in engines and "CROUPIER_JAR" not in os.environ:
        subprocess.run([BUILD.parent / "dev", "build", "jar"], check=True)
    data = Data(options.data, options.scale)
    memory = options.memory or SPARK_MEMORY_MIB
    jobs = [job for table in tables.values() for job in table]
    outcomes = {}
    for engine in engines:
        with tempfile.TemporaryDirectory() as scratch:
            request = Request(engine, jobs, data, memory, options.runs)
            outcomes[engine] = in_own_process(run_all, request, Path(scratch))
    found = {job: faults(job, outcomes, data) for job in jobs}
    print(f"Seconds on {os.cpu_count()} cores in {memory} MiB, best of {options.runs} after a small warm-up")
    for table, its_jobs in tables.items():
        print_table(table, its_jobs, outcomes, found)
    if any(fault.startswith("plugin") for its_faults in found.values() for fault in its_faults):
        sys.exit("the plugin failed a check")
