"""The whole process stays inside --memory, on inputs several times its size."""

import shutil
import subprocess

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from layout.layout_tables import data_files

LIMIT_MIB = 256


def generate(path, rows, columns):
    duckdb.sql(f"COPY (SELECT i AS id, {columns} FROM range({rows}) t(i)) TO '{path}'")


def wide(path):
    values = np.random.default_rng(1).integers(0, 1 << 40, 40_000)
    pq.write_table(
        pa.table({"id": np.arange(40_000), "key": values} | {f"c{i}": values + i for i in range(1500)}), path
    )


def repeated_giants(path):
    """Small on disk, but one key holds more than 2 GiB once its strings are decoded."""
    text = pa.DictionaryArray.from_arrays(
        np.arange(24_000, dtype="int32") % 3, [letter * 100_000 for letter in "abc"]
    )
    pq.write_table(
        pa.table({"id": np.arange(24_000), "key": np.zeros(24_000), "text": text}), path, store_schema=False
    )


SHAPES = {
    "long": lambda path: generate(
        path, 8_000_000, "IF(i % 3 > 0, 7, hash(i) % 90000) AS key, md5(i::VARCHAR) || hash(i) AS text"
    ),
    "nested": lambda path: generate(
        path, 2_000_000, "hash(i) % 999 AS key, [md5(i::VARCHAR), repeat('x', i % 400)] AS list"
    ),
    "wide": wide,
    "giants": repeated_giants,
}
LAYOUTS = [
    ["--sort-by", "key,id DESC"],
    ["--by", "key", "-n", "5000", "--sort-by", "id"],
    ["-n", "40", "--sort-by", "key"],
    [],
]


def peak_mib(command):
    """GNU time is the parent, so that this process's own memory is not counted with the child's."""
    result = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return int(result.stderr.split()[-1]) / 1024


@pytest.mark.parametrize(
    "shape", [name if name == "long" else pytest.param(name, marks=pytest.mark.slow) for name in SHAPES]
)
def test_peak_memory_is_under_the_limit(croupier, tmp_path, shape):
    source, out = tmp_path / "in.parquet", tmp_path / "out"
    SHAPES[shape](source)
    digest = "SELECT count(*), sum(hash(id, key)) FROM read_parquet($files)"
    expected = duckdb.execute(digest, {"files": [str(source)]}).fetchall()
    for layout in LAYOUTS:
        if shape == "wide" and "5000" in layout:
            continue  # millions of chunks of eight values each
        peak = peak_mib(
            [
                croupier.path,
                "repartition",
                source,
                "-o",
                out,
                "--memory",
                f"{LIMIT_MIB}m",
                "--threads",
                8,
                *layout,
            ]
        )
        assert peak < LIMIT_MIB, layout
        assert duckdb.execute(digest, {"files": list(map(str, data_files(out)))}).fetchall() == expected
        shutil.rmtree(out)
    source.unlink()
