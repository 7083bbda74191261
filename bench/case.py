"""What a benchmark is: one job, said once for each engine. Each module in suites/ has a list `CASES`."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench import suites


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


def all_cases() -> dict[str, Case]:
    """By "suite/case"."""
    return {
        f"{module.name}/{case.name}": case
        for module in pkgutil.iter_modules(suites.__path__)
        for case in importlib.import_module(f"bench.suites.{module.name}").CASES
    }
