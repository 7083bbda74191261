"""Times Croupier beside its peers, and prints a Markdown table.

Croupier is timed as a whole process. A peer's start-up is left out. Each time is the best of the runs.
"""

import argparse
import copy
import fnmatch
import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.case import BUILD, CACHE, Case, Data, Paths, all_cases, all_suites, markdown_header, markdown_row

ENGINES = ["croupier", "duckdb", "polars", "spark", "floor"]
RIVALS = ["duckdb", "polars"]
MIB = 1 << 20


@dataclass
class Measurement:
    seconds: float
    peak_mib: int
    output_bytes: int


def run(command: list[str], out: Path, reports_time: bool) -> Measurement:
    shutil.rmtree(out, ignore_errors=True)
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        stdout.seek(0)
        stderr.seek(0)
        if status != 0:
            raise RuntimeError(stderr.read().strip()[-400:])
        if reports_time:
            seconds = float(stdout.read().split()[-1])
    files = [path for path in out.rglob("*") if path.is_file() and path.name[0] not in "._"]
    return Measurement(seconds, usage.ru_maxrss // 1024, sum(path.stat().st_size for path in files))


def measure(name: str, case: Case, options: argparse.Namespace, out: Path) -> dict[str, Measurement | None]:
    """None stands for a peer that failed, which is a result too."""

    def child(engine: str) -> list[str]:
        arguments = [engine, name, options.data, options.scale, out, options.memory, options.runs]
        return [sys.executable, "-m", "bench.peers", *map(str, arguments)]

    run(child("generate"), out, reports_time=False)
    data = Data(options.data, options.scale)
    paths = Paths({alias: data.path(table) for alias, table in case.tables.items()}, out)
    limit = ["--memory", f"{options.memory}m"] if options.memory else []
    commands = {"croupier": [str(BUILD / "croupier"), *case.croupier(paths), *limit]}
    if case.has_codec_floor:
        commands["floor"] = [str(BUILD / "codec_floor"), *map(str, paths.tables.values()), str(out)]

    results: dict[str, Measurement | None] = {}
    for engine in options.engines:
        if engine in commands:
            runs = [run(commands[engine], out, reports_time=False) for _ in range(options.runs)]
            results[engine] = Measurement(
                min(r.seconds for r in runs), max(r.peak_mib for r in runs), runs[0].output_bytes
            )
        elif engine in case.peers:
            try:
                results[engine] = run(child(engine), out, reports_time=True)
            except RuntimeError as error:
                print(f"{engine} failed on {name}: {error}", file=sys.stderr)
                results[engine] = None
    return results


def table_row(name: str, results: dict[str, Measurement | None], engines: list[str]) -> list[str]:
    times = [
        f"{result.seconds:.2f}" if (result := results.get(engine)) else "failed" if engine in results else ""
        for engine in engines
    ]
    ours = results.get("croupier")
    rivals = [result for engine in RIVALS if (result := results.get(engine))]
    if ours is None or not rivals:
        return [name, *times, "", "", str(ours.peak_mib) if ours else ""]
    best = min(rivals, key=lambda result: result.seconds)
    smallest = min(result.output_bytes for result in rivals)
    size = f"{ours.output_bytes / smallest:.2f}" if smallest else ""
    return [name, *times, f"{best.seconds / ours.seconds:.2f}x", size, f"{ours.peak_mib} / {best.peak_mib}"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "cases", nargs="*", default=["layouts"], help='suites or patterns, such as "layouts/hash"; "*" is all'
    )
    parser.add_argument("--list", action="store_true", help="name the cases")
    parser.add_argument("--engines", type=lambda text: text.split(","), help=f"some of {','.join(ENGINES)}")
    parser.add_argument(
        "--memory", type=int, default=0, help="a limit in MiB; only Croupier and DuckDB have one"
    )
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="a factor on every table's rows")
    parser.add_argument("--data", type=Path, default=CACHE / "bench", help="where generated tables are kept")
    return parser.parse_args()


def compare(cases: dict[str, Case], options: argparse.Namespace) -> None:
    options.engines = options.engines or (["croupier", "duckdb"] if options.memory else ENGINES)
    versions = ", ".join(
        f"{package} {importlib.metadata.version(package)}" for package in ["duckdb", "polars", "pyspark"]
    )
    print(f"Seconds on {os.cpu_count()} cores, best of {options.runs}; {versions}\n")
    header = ["case", *options.engines, "speed-up", "output size", "peak MiB, ours / theirs"]
    print(markdown_header(header), flush=True)
    for name, case in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            results = measure(name, case, options, Path(scratch) / "out")
        print(markdown_row(table_row(name, results, options.engines)), flush=True)


def main() -> None:
    options = parse_options()
    programs = {name: suite.main for name, suite in all_suites().items() if hasattr(suite, "main")}
    if options.list:
        print("\n".join([*all_cases(), *programs]))
        return
    cases = {
        name: case
        for name, case in all_cases().items()
        if any(fnmatch.fnmatch(name, p) or name.startswith(f"{p}/") for p in options.cases)
    }
    named = [name for name in programs if any(p == "*" or p.split("/")[0] == name for p in options.cases)]
    if not cases and not named:
        sys.exit("no case matches; see --list")
    if cases:
        compare(cases, copy.copy(options))
    for name in named:
        programs[name](options)


if __name__ == "__main__":
    main()
