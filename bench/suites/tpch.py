"""The 22 TPC-H queries at scale 1."""

from functools import cache, partial
from pathlib import Path

from bench import tpch_data
from bench.case import Data, Table
from bench.query_jobs import query_case


def table(name: str) -> Table:
    def make(folder: Path, data: Data) -> None:
        generated = tpch_data.generate(folder.parent / "tpch", data.scale)[name]
        (folder / generated.name).hardlink_to(generated)

    return Table(f"tpch_{name}", make)


def text_of(number: int) -> str:
    return texts()[number]


TABLES = {name: table(name) for name in tpch_data.TABLES}
# The texts come from a package that is installed on first use, so they are fetched only when a case runs.
texts = cache(tpch_data.queries)
CASES = [query_case(f"q{number}", partial(text_of, number), TABLES) for number in range(1, 23)]
