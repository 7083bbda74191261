"""The events in each format, to Parquet directories by day, and from Parquet to each format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.case import Case, Data, Paths, PeerJob, Table
from bench.tables import EVENTS


def copied_by_duckdb(file: str) -> Table:
    """One large file, in the format that its name says."""

    def make(folder: Path, data: Data) -> None:
        from bench.peers import start

        db = start("duckdb", None, folder.parent)
        db.execute("SET TimeZone = 'UTC'")
        db.execute(f"COPY (FROM '{data.path(EVENTS)}/*.parquet') TO '{folder / file}'")

    return Table(file.replace(".", "_"), make)


def copied_by_pyarrow(extension: str, write: Callable[[Any, str], None]) -> Table:
    def make(folder: Path, data: Data) -> None:
        import pyarrow.parquet as pq

        for part in data.path(EVENTS).iterdir():
            write(pq.read_table(part), str(folder / f"{part.stem}.{extension}"))

    return Table(f"events_{extension.replace('.', '_')}", make)


def write_orc(table: Any, path: str) -> None:
    import pyarrow.orc

    pyarrow.orc.write_table(table, path)


def write_arrow(table: Any, path: str) -> None:
    import pyarrow.feather

    pyarrow.feather.write_feather(table, path, compression="uncompressed")


def write_zstd_csv(table: Any, path: str) -> None:
    import pyarrow.csv

    with pyarrow.CompressedOutputStream(path, "zstd") as stream:
        pyarrow.csv.write_csv(table, stream)


def duckdb_by_day(db: Any, paths: Paths) -> None:
    db.execute("SET partitioned_write_max_open_files = 1000")
    files = sorted(map(str, paths.tables["t"].iterdir()))
    rows = db.read_json(files) if files[0].endswith(".json") else db.read_csv(files)
    rows.write_parquet(str(paths.out), compression="snappy", partition_by=["day"])


def polars_by_day(scan: str, **options: bool) -> PeerJob:
    def run(pl: Any, paths: Paths) -> None:
        target = pl.PartitionBy(paths.out, key="day", include_key=False)
        rows = getattr(pl, scan)(f"{paths.tables['t']}/*", **options)
        rows.sink_parquet(target, compression="snappy", engine="streaming")

    return run


def reading(name: str, table: Table, **peers: PeerJob) -> Case:
    return Case(
        f"from_{name}",
        {"t": table},
        lambda paths: ["repartition", str(paths.tables["t"]), "-o", str(paths.out), "--partition-by", "day"],
        peers,
    )


def writing(name: str, polars_sink: str | None = None, in_duckdb: bool = False) -> Case:
    def duckdb(db: Any, paths: Paths) -> None:
        paths.out.mkdir()
        db.execute(f"COPY (FROM '{paths.tables['t']}/*.parquet') TO '{paths.out}/t.{name}'")

    def polars(pl: Any, paths: Paths) -> None:
        paths.out.mkdir()
        getattr(pl.scan_parquet(paths.tables["t"]), str(polars_sink))(paths.out / "t", engine="streaming")

    return Case(
        f"to_{name}",
        {"t": EVENTS},
        lambda paths: ["repartition", str(paths.tables["t"]), "-o", str(paths.out), "--format", name],
        ({"duckdb": duckdb} if in_duckdb else {}) | ({"polars": polars} if polars_sink else {}),
    )


POLARS_CSV = polars_by_day("scan_csv", try_parse_dates=True)

CASES = [
    reading("csv", copied_by_duckdb("events.csv"), duckdb=duckdb_by_day, polars=POLARS_CSV),
    reading(
        "csv_zstd", copied_by_pyarrow("csv.zst", write_zstd_csv), duckdb=duckdb_by_day, polars=POLARS_CSV
    ),
    reading(
        "json", copied_by_duckdb("events.json"), duckdb=duckdb_by_day, polars=polars_by_day("scan_ndjson")
    ),
    reading("orc", copied_by_pyarrow("orc", write_orc)),
    reading("arrow", copied_by_pyarrow("arrow", write_arrow), polars=polars_by_day("scan_ipc")),
    writing("csv", "sink_csv", in_duckdb=True),
    writing("json", "sink_ndjson", in_duckdb=True),
    writing("orc"),
    writing("arrow", "sink_ipc"),
]
