"""Tables that the layout tests share, and ways to read output back."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def data_files(table):
    return sorted(Path(table).rglob("part-*"))


def partition_of(path):
    return int(re.match(r"part-(\d+)-", Path(path).name)[1])


def read_in_name_order(table):
    return pa.concat_tables(pq.ParquetFile(path).read() for path in data_files(table))


def events(rows, seed=1):
    """`hot` has one value in 70% of the rows."""
    random = np.random.default_rng(seed)
    user = random.integers(0, rows // 4, rows)
    return pa.table(
        {
            "id": np.arange(rows),
            "user": user,
            "hot": np.where(random.random(rows) < 0.7, 5, random.integers(0, 12, rows)),
            "day": random.integers(0, 3, rows).astype("int32"),
            "score": pa.array(random.random(rows), mask=random.random(rows) < 0.1),
            "url": pc.binary_join_element_wise(
                "https://shop.example/item", pa.array(user).cast("string"), "/"
            ),
        }
    )


def write_parts(table, folder, parts=4, **options):
    folder.mkdir()
    step = -(-len(table) // parts)
    for part in range(parts):
        pq.write_table(table.slice(part * step, step), folder / f"part-{part}.parquet", **options)
    return folder
