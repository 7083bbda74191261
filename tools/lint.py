"""Checks format, lint rules, types and layering. Run it as `./dev lint [--fix] [FILE...]`."""

import argparse
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(sys.executable).parent
SOURCE_FOLDERS = ["src", "include", "tests", "bench", "tools", "python", "examples", "spark/native"]
INCLUDE_ROOTS = [ROOT / "src", ROOT / "tests/cpp", ROOT / "tests", ROOT / "include", ROOT / "python"]
# A folder under src/ may include only itself and the folders before it.
LAYERS = [
    *("base", "columns", "partition", "shuffle", "parquet", "table", "expression"),
    *("operators", "plan", "runtime", "fragment", "sql", "report", "api", "cli"),
]
TIDY_ARGUMENTS = ["--quiet", "--extra-arg=-w"]  # warnings are the compiler's business


def files_under(paths: list[Path]) -> list[Path]:
    found = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return sorted({file.resolve() for file in found if file.suffix in (".cc", ".h", ".py", ".pyi")})


def run_tool(name: str, arguments: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([TOOLS / name, *arguments, *files], cwd=ROOT).returncode == 0


@functools.cache
def included_names(file: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include "([^"]+)"', file.read_text(), re.MULTILINE)


def with_headers(source: Path) -> set[Path]:
    """The file and every project header that it includes, directly or not."""
    seen, pending = {source}, [source]
    while pending:
        file = pending.pop()
        for name in included_names(file):
            for header in (folder / name for folder in [file.parent, *INCLUDE_ROOTS]):
                if header not in seen and header.is_file():
                    seen.add(header)
                    pending.append(header)
    return seen


def layering_faults(relative: Path, includes: list[str]) -> list[str]:
    if relative.parts[0] != "src":
        return []
    folder = relative.parts[1]
    if folder not in LAYERS:
        return [f"{relative}: add src/{folder} to LAYERS in tools/lint.py"]
    allowed = LAYERS[: LAYERS.index(folder) + 1]
    if "api" in allowed:
        allowed.append("croupier")  # the public headers
    return [
        f'{relative}: "{name}" is not in a folder that src/{folder} may use'
        for name in includes
        if name.split("/")[0] not in [*allowed, "hwy"]
    ]


def check_layering(files: list[Path]) -> bool:
    faults = [
        fault for file in files for fault in layering_faults(file.relative_to(ROOT), included_names(file))
    ]
    for fault in faults:
        print(fault)
    return not faults


def sources_covering(files: list[Path], everything: list[Path]) -> list[Path]:
    """clang-tidy sees a header only through a source file that includes it."""
    sources = [file for file in files if file.suffix == ".cc"]
    covered = {header for source in sources for header in with_headers(source)}
    for header in files:
        if header not in covered:
            candidates = (file for file in [header.with_suffix(".cc"), *everything] if file.suffix == ".cc")
            source = next(
                (file for file in candidates if file.exists() and header in with_headers(file)), None
            )
            if source:
                sources.append(source)
                covered |= with_headers(source)
    return sources


def check_tidy(sources: list[Path], cache: Path) -> bool:
    """Runs clang-tidy, except on sources that have passed with the same content, headers and settings."""
    database = json.loads((ROOT / "build/compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"].replace(str(ROOT), "") for entry in database}
    settings = [ROOT / ".clang-tidy", ROOT / "tools/requirements-lint.txt"]
    cache.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> bool:
        digest = hashlib.sha256(repr([commands.get(source), TIDY_ARGUMENTS]).encode())
        for file in [*settings, *sorted(with_headers(source))]:
            digest.update(bytes(file.relative_to(ROOT)) + b"\0" + file.read_bytes())
        passed = cache / digest.hexdigest()
        if not passed.exists():
            command = [TOOLS / "clang-tidy", "-p", ROOT / "build", *TIDY_ARGUMENTS, source]
            if source not in commands:  # an example, which builds outside the tree
                command.append(f"--extra-arg=-I{ROOT / 'include'}")
            result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
            if result.returncode != 0:
                print(result.stdout or result.stderr, flush=True)
                return False
            passed.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(check, sources)))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--fix", action="store_true", help="reformat files instead of reporting them")
    parser.add_argument("files", nargs="*", type=Path, help="files or folders; all by default")
    options = parser.parse_args()
    for path in options.files:
        if not path.exists() or not path.resolve().is_relative_to(ROOT):
            parser.error(f"{path} is not in this checkout")

    everything = files_under([ROOT / folder for folder in SOURCE_FOLDERS])
    files = files_under(options.files) if options.files else everything
    cpp = [file for file in files if file.suffix in (".cc", ".h")]
    python = [file for file in files if file not in cpp]
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    passed = {
        "clang-format": run_tool("clang-format", ["-i"] if options.fix else ["--dry-run", "--Werror"], cpp),
        "ruff format": run_tool("ruff", ["format", "-q", *([] if options.fix else ["--diff"])], python),
        "ruff": run_tool("ruff", ["check", "-q", *(["--fix"] if options.fix else [])], python),
        "mypy": run_tool("mypy", ["--no-error-summary"], typed),
        "layering": check_layering(cpp),
        "clang-tidy": check_tidy(sources_covering(cpp, everything), options.cache),
    }
    failed = [name for name, ok in passed.items() if not ok]
    print(f"lint failed: {', '.join(failed)}" if failed else f"lint passed on {len(files)} files")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
