"""Small tables of numbered rows, and what readers find in them."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def rows(start, stop, parts=3):
    """Rows whose `noise` does not compress, so that file sizes follow row counts."""
    ids = pa.array(range(start, stop), pa.int64())
    noise = pc.random(len(ids), initializer=start)
    return pa.table({"id": ids, "part": pa.array([i % parts for i in range(start, stop)]), "noise": noise})


def write(path, table, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path, **options)
    return path


def write_crumbs(directory, files, rows_each, first_id=0, **options):
    for index in range(files):
        start = first_id + index * rows_each
        write(directory / f"crumb-{start:09}.parquet", rows(start, start + rows_each), **options)
    return directory


def data_files(table):
    def is_visible(path):
        return not any(name.startswith((".", "_")) for name in path.relative_to(table).parts)

    return sorted(path for path in Path(table).rglob("*") if path.is_file() and is_visible(path))


def ids_in(path):
    return pq.ParquetFile(path).read(["id"])["id"].to_pylist()


def ids_by_directory(table):
    found = defaultdict(list)
    for path in data_files(table):
        found[str(path.parent.relative_to(table))] += ids_in(path)
    return {directory: sorted(ids) for directory, ids in found.items()}


def all_ids(table):
    return sorted(id_ for path in data_files(table) for id_ in ids_in(path))


def snapshot(directory):
    """Every entry, hidden ones too, with the content of files."""
    return {path: path.read_bytes() if path.is_file() else None for path in Path(directory).rglob("*")}


def leftovers(directory):
    return [path for path in Path(directory).rglob("*") if path.name.endswith(("_croupier", ".croupier"))]


def refusal(croupier, *arguments, **options):
    """The one line with which the command fails."""
    result = croupier(*arguments, check=False, **options)
    assert result.returncode == 1, result.stderr
    assert result.stderr.count("\n") == 1, result.stderr
    return result.stderr
