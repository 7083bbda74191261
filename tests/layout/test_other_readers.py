"""pyarrow, DuckDB and Polars read the output as they read the input, whoever wrote it."""

import datetime
import decimal
import uuid

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from layout.layout_tables import data_files
from polars.testing import assert_frame_equal

ROWS = 150_000


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(5)
    ids = np.arange(ROWS)
    whole = random.integers(-(2**63), 2**63, ROWS)
    nulls = random.random(ROWS) < 0.2
    text = pa.array(whole % 1_000_003).cast("string")
    # Few values at first and many later, so that a chunk outgrows its dictionary.
    growing = np.where(ids < 70_000, ids % 10, whole >> 20)
    return pa.table(
        {
            "id": ids,
            "flag": pa.array(whole % 2 == 0, mask=nulls),
            "i8": pa.array(whole.astype("int8"), mask=nulls),
            "u32": pa.array(whole.astype("uint32")),
            "wrapping32": pa.array((ids * 1_000_003 + 2**31 - 5).astype("int32")),
            "wrapping64": pa.array(ids * (2**61 + 1) + whole % 8),
            "u64": pa.array(whole.astype("uint64") >> 8 | 1 << 63, mask=nulls),
            "growing": pa.array(growing, mask=nulls),
            "growing_text": pa.array(growing).cast("string"),
            "real": pa.array(whole / 3, mask=nulls),
            "text": text,
            "path": pa.array([f"s3://bucket/é/{i // 3}" for i in range(ROWS)], mask=nulls),
            "empty": pa.array([""] * ROWS),
            "nothing": pa.nulls(ROWS, pa.string()),
            "late": pa.array(ids, mask=ids < 100_000),
            "money": pa.array(whole % 10**7 - 5000).cast(pa.decimal128(21, 2)).cast(pa.decimal128(12, 2)),
            "huge": pa.array(whole).cast(pa.decimal128(30, 5)),
            "day": pa.array((whole % 40_000).astype("int32")).cast(pa.date32()),
            "utc": pa.array(whole >> 12).cast(pa.timestamp("us", "UTC")),
            "naive": pa.array(whole >> 2).cast(pa.timestamp("ns")),
            "list": pa.ListArray.from_arrays(np.arange(ROWS + 1) // 2, text),
        }
    )


def write_with_duckdb(table, path, version):
    duckdb.from_arrow(table).query("t", f"COPY t TO '{path}' (PARQUET_VERSION {version})")


WRITERS = {
    "pyarrow": pq.write_table,
    "pyarrow_v2": lambda table, path: pq.write_table(
        table, path, data_page_version="2.0", data_page_size=5000, write_page_checksum=True
    ),
    "duckdb": lambda table, path: write_with_duckdb(table, path, "V1"),
    "duckdb_v2": lambda table, path: write_with_duckdb(table, path, "V2"),
    "polars": lambda table, path: pl.from_arrow(table).write_parquet(path),
}


def assert_all_read_alike(before, after):
    assert pq.read_table(after).equals(pq.read_table(before))
    assert_frame_equal(pl.read_parquet(after), pl.read_parquet(before), check_exact=True)
    old, new = duckdb.read_parquet(str(before)), duckdb.read_parquet(str(after))
    assert new.types == old.types
    assert new.to_arrow_table().equals(old.to_arrow_table())


@pytest.mark.parametrize("writer", WRITERS)
def test_all_readers_agree(croupier, table, tmp_path, writer):
    WRITERS[writer](table, tmp_path / "in.parquet")
    croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / "out", "-n", 1)
    if writer == "duckdb_v2":  # pyarrow cannot read the 33-bit deltas of that input
        WRITERS["duckdb"](table, tmp_path / "in.parquet")
    assert_all_read_alike(tmp_path / "in.parquet", *data_files(tmp_path / "out"))


def test_spark_reads_every_encoding(croupier, spark, table, tmp_path):
    table = table.drop_columns("naive")
    pq.write_table(table, tmp_path / "in.parquet")
    croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / "out", "-n", 1)
    group = pq.ParquetFile(data_files(tmp_path / "out")[0]).metadata.row_group(0)
    used = {encoding for index in range(group.num_columns) for encoding in group.column(index).encodings}
    assert used >= {
        "PLAIN",
        "RLE_DICTIONARY",
        "DELTA_BINARY_PACKED",
        "DELTA_BYTE_ARRAY",
        "DELTA_LENGTH_BYTE_ARRAY",
    }
    digests = [f"bit_xor(xxhash64(id, {name}))" for name in table.column_names]
    before, after = (
        spark.read.parquet(str(tmp_path / name)).selectExpr(*digests).first()
        for name in ["in.parquet", "out"]
    )
    assert after == before


def test_declared_types_come_through(croupier, tmp_path):
    table = pa.table(
        {
            "large": pa.array(["a", None], pa.large_string()),
            "category": pa.array(["x", "y"]).dictionary_encode(),
            "zoned": pa.array([1, None], pa.timestamp("ms", "Asia/Tokyo")),
            "span": pa.array([5, None], pa.duration("us")),
            "time": pa.array([datetime.time(1, 2, 3), None], pa.time64("us")),
            "uuid": pa.array([uuid.UUID(int=7).bytes, None], pa.uuid()),
            "json": pa.array(['{"a": 1}', None], pa.json_()),
            "pair": pa.array([[1, 2], [3, 4]], pa.list_(pa.int8(), 2)),
            "many": pa.array([[decimal.Decimal("1.5")], None], pa.large_list(pa.decimal128(5, 1))),
            "void": pa.nulls(2),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / "out", "--sort-by", "category")
    assert_all_read_alike(tmp_path / "in.parquet", *data_files(tmp_path / "out"))


@pytest.mark.parametrize(
    ("values", "unit"),
    [
        ([1_600_000_000_123_456_789, -1, None], "ns"),
        ([-62_135_596_800_000_000, 253_402_300_799_999_999, None], "us"),
    ],
)
def test_int96_keeps_nanoseconds_and_distant_years(croupier, tmp_path, values, unit):
    table = pa.table({"at": pa.array(values, pa.timestamp(unit))})
    pq.write_table(table, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / "out")
    written = pq.ParquetFile(*data_files(tmp_path / "out"), coerce_int96_timestamp_unit=unit)
    assert written.schema.column(0).physical_type == "INT96"
    assert written.read()["at"].cast("int64").to_pylist() == values


def test_filters_find_rows_that_wrong_statistics_would_hide(croupier, tmp_path):
    table = pa.table(
        {
            "real": [1.0, float("nan"), -0.0],
            "big": pa.array([1, 2**63 + 1, 5], pa.uint64()),
            "text": ["a", "é", "z" * 5000],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / "out")
    written = duckdb.read_parquet(str(*data_files(tmp_path / "out")))
    for condition in ["real > 2", "real = 0", f"big > {2**63}", "text = 'é'", f"text = '{'z' * 5000}'"]:
        assert len(written.filter(condition).fetchall()) == 1, condition
