"""What a benchmark is: one job, said once for each engine.

Each module in suites/ has a list `CASES`, or a function `main(options)` that prints a table of its own.
"""

import importlib
import os
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from bench import suites

BUILD = Path(__file__).resolve().parent.parent / "build"
CACHE = Path(
    os.environ.get("CROUPIER_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "croupier"
)


@dataclass(frozen=True)
class Table:
    """A folder of generated files. `make(folder, data)` fills it, and may ask `data` for other tables."""

    name: str
    make: Callable[[Path, "Data"], None]


@dataclass(frozen=True)
class Data:
    root: Path
    scale: float

    def rows(self, usual: int) -> int:
        return max(int(usual * self.scale), 16)

    def path(self, table: Table) -> Path:
        """Generates the table on first use."""
        folder = self.root / f"scale-{self.scale:g}" / table.name
        if not folder.exists():
            partial = folder.with_name(f".{table.name}")
            partial.mkdir(parents=True, exist_ok=True)
            table.make(partial, self)
            partial.rename(folder)
        return folder


@dataclass(frozen=True)
class Paths:
    tables: Mapping[str, Path]
    out: Path  # does not exist yet


# Takes the engine (a DuckDB connection, the polars module or a SparkSession) and does the whole job.
PeerJob = Callable[[Any, Paths], object]


@dataclass(frozen=True)
class Case:
    name: str
    tables: Mapping[str, Table]
    croupier: Callable[[Paths], list[str]]  # the command's arguments
    peers: Mapping[str, PeerJob] = field(default_factory=dict)  # by "duckdb", "polars" or "spark"
    has_codec_floor: bool = False


def all_suites() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    return {name: importlib.import_module(f"bench.suites.{name}") for name in names}


def all_cases() -> dict[str, Case]:
    """By "suite/case"."""
    return {
        f"{name}/{case.name}": case
        for name, suite in all_suites().items()
        for case in getattr(suite, "CASES", [])
    }


def markdown_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def markdown_header(titles: Sequence[str]) -> str:
    return markdown_row(titles) + "\n" + "|---" * len(titles) + "|"
