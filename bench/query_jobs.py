"""A benchmark that is one SQL text, the same for every engine."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bench.case import Case, Paths, PeerJob, Table
from bench.spark_session import read_parquet


def query_case(
    name: str,
    query: str | Callable[[], str],
    tables: Mapping[str, Table],
    options: Sequence[str] = (),
    with_polars: bool = False,
) -> Case:
    """The query must give few rows. `options` go to Croupier alone."""

    def text() -> str:
        return query if isinstance(query, str) else query()

    def in_croupier(paths: Paths) -> list[str]:
        return ["sql", text(), *(f"--table={alias}={path}" for alias, path in paths.tables.items()), *options]

    def in_duckdb(db: Any, paths: Paths) -> object:
        for alias, path in paths.tables.items():
            db.read_parquet(str(path / "*.parquet")).create_view(alias)
        return db.sql(text()).fetchall()

    def in_polars(pl: Any, paths: Paths) -> object:
        frames = {alias: pl.scan_parquet(path / "*.parquet") for alias, path in paths.tables.items()}
        return pl.SQLContext(frames).execute(text()).collect(engine="streaming")

    def in_spark(spark: Any, paths: Paths) -> object:
        for alias, path in paths.tables.items():
            read_parquet(spark, path).createOrReplaceTempView(alias)
        return spark.sql(text()).collect()

    peers: dict[str, PeerJob] = {"duckdb": in_duckdb, "spark": in_spark}
    return Case(name, tables, in_croupier, peers | ({"polars": in_polars} if with_polars else {}))
