"""The layout jobs, for any table. All write Snappy Parquet."""

from collections.abc import Callable
from typing import Any

from bench.case import Case, Paths, Table
from bench.spark_session import read_parquet

PARTITIONS = 64


def layout_case(
    name: str,
    table: Table,
    options: list[str],
    duckdb: tuple[str, str | None],
    polars: tuple[Callable[[Any, Any], Any], str | None],
    spark: Callable[[Any, str], object],
) -> Case:
    """DuckDB's and Polars' jobs are a query over `t`, and the column that names directories, if any."""

    def run_duckdb(db: Any, paths: Paths) -> None:
        query, key = duckdb
        paths.out.mkdir()
        db.read_parquet(f"{paths.tables['t']}/*.parquet").create_view("t")
        db.execute("SET partitioned_write_max_open_files = 1000")  # its default makes thousands of tiny files
        partition = f", PARTITION_BY {key}" if key else ""
        db.execute(f"COPY ({query}) TO '{paths.out}/data' (FORMAT parquet, COMPRESSION snappy{partition})")

    def run_polars(pl: Any, paths: Paths) -> None:
        query, key = polars
        paths.out.mkdir()
        target = pl.PartitionBy(paths.out, key=key, include_key=False) if key else paths.out / "data.parquet"
        query(pl, pl.scan_parquet(f"{paths.tables['t']}/*.parquet")).sink_parquet(
            target, compression="snappy", engine="streaming"
        )

    return Case(
        name,
        {"t": table},
        lambda paths: ["repartition", str(paths.tables["t"]), "-o", str(paths.out), *options],
        {
            "duckdb": run_duckdb,
            "polars": run_polars,
            "spark": lambda session, paths: spark(read_parquet(session, paths.tables["t"]), str(paths.out)),
        },
        has_codec_floor=True,
    )


def four_layouts(prefix: str, table: Table, key: str, directory: str, order: str) -> list[Case]:
    hashed = f"SELECT *, hash({key}) % {PARTITIONS} AS p FROM t"

    def with_hash(pl: Any, t: Any) -> Any:
        return t.with_columns(p=pl.col(key).hash() % PARTITIONS)

    def spark_buckets(t: Any, out: str) -> None:
        writer = t.repartition(PARTITIONS, key).write.bucketBy(PARTITIONS, key).sortBy(key)
        writer.mode("overwrite").option("path", out).saveAsTable("bucketed")

    return [
        layout_case(
            f"{prefix}hash",
            table,
            ["--by", key, "-n", str(PARTITIONS)],
            (hashed, "p"),
            (with_hash, "p"),
            lambda t, out: t.repartition(PARTITIONS, key).write.parquet(out),
        ),
        layout_case(
            f"{prefix}bucket",
            table,
            ["--bucket-by", key, "--buckets", str(PARTITIONS), "--sort-by", key],
            (f"{hashed} ORDER BY p, {key}", "p"),
            (lambda pl, t: with_hash(pl, t).sort("p", key), "p"),
            spark_buckets,
        ),
        layout_case(
            f"{prefix}hive",
            table,
            ["--partition-by", directory],
            ("FROM t", directory),
            (lambda pl, t: t, directory),
            lambda t, out: t.repartition(directory).write.partitionBy(directory).parquet(out),
        ),
        layout_case(
            f"{prefix}sort",
            table,
            ["--range-by", order, "--sort-by", order],
            (f"FROM t ORDER BY {order}", None),
            (lambda pl, t: t.sort(order), None),
            lambda t, out: t.orderBy(order).write.parquet(out),
        ),
    ]
