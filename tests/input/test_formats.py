"""Every format and codec, out and in again."""

import datetime as dt
import random
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.orc as orc
import pytest

CODECS = {
    "parquet": ["snappy", "zstd", "gzip", "lz4", "none"],
    "orc": ["snappy", "zstd", "gzip", "lz4", "none"],
    "arrow": ["none", "zstd", "lz4"],
    "csv": ["none", "gzip", "zstd"],
    "tsv": ["none", "gzip"],
    "json": ["none", "gzip", "zstd"],
}
MOMENTS = [dt.datetime(2024, 1, 31, 10, 0, 0, 123456), dt.datetime(1969, 12, 30, 23, 59, 58, 500000)]
FLAT = {
    "text": (pa.string(), ["", " a ", 'q"q', "a,b\tc", "line\r\nbreak", "\\", "NULL", "é😀", "\x01"]),
    "long": (pa.int64(), [-(2**63), 2**63 - 1, 0]),
    "real": (pa.float64(), [0.1, -0.0, 1e300, 5e-324, 2.0**70, 3.0, 1e-7, float("inf")]),
    "flag": (pa.bool_(), [True, False]),
    "money": (pa.decimal128(30, 2), [Decimal("0.10"), Decimal("-" + "9" * 28 + ".99")]),
    "day": (pa.date32(), [dt.date(1, 1, 1), dt.date(9999, 12, 31)]),
    "instant": (pa.timestamp("us", "UTC"), MOMENTS),
    "clock": (pa.timestamp("us"), MOMENTS),
}
NESTED = {
    "bytes": (pa.binary(), [b"", b"\0\xff"]),
    "items": (pa.list_(pa.struct({"a": pa.int64(), "b": pa.string()})), [[], [None, {"a": 1, "b": '"'}]]),
    "pairs": (pa.map_(pa.string(), pa.int32()), [[], [("k", 1), ("l", None)]]),
}
JSON_TYPES = "day DATE, instant TIMESTAMP, clock TIMESTAMP_NTZ, bytes BINARY, pairs MAP<STRING, INT>"


def sample(columns, rows=6000):
    generator = random.Random(3)
    return pa.table(
        {
            name: pa.array(generator.choices([*values, None], k=rows), type_)
            for name, (type_, values) in columns.items()
        }
    )


@pytest.mark.parametrize(("format_", "codec"), [(name, codec) for name in CODECS for codec in CODECS[name]])
def test_values_come_back(read, save, format_, codec):
    table = sample(FLAT if format_ in ("csv", "tsv") else FLAT | NESTED)
    source = save("t.parquet", table, row_group_size=500)
    written = read.copy(source, "--format", format_, "--compression", codec, "--max-records-per-file", 2500)
    copy = read(written, *(["--schema", JSON_TYPES] if format_ == "json" else []))
    assert copy.equals(table)
    assert list(map(repr, copy["real"].to_pylist())) == list(map(repr, table["real"].to_pylist()))


@pytest.mark.parametrize("format_", ["csv", "json"])
@pytest.mark.parametrize("codec", ["none", "gzip", "zstd"])
def test_duckdb_reads_our_text(read, save, format_, codec):
    table = sample({name: FLAT[name] for name in ["text", "long", "flag", "day"]}, rows=40_000)
    written = read.copy(save("t.parquet", table), "--format", format_, "--compression", codec)
    options = ", allow_quoted_nulls = false" if format_ == "csv" else ""
    copy = duckdb.sql(f"FROM read_{format_}('{written}/part-*'{options})").to_arrow_table()
    assert copy.to_pydict() == table.to_pydict()


@pytest.mark.parametrize("values", [["a,b", None, "", "c;d", None], [None, 1, None]])
def test_a_single_csv_column_keeps_its_nulls(read, save, values):
    assert read(read.copy(save("t.parquet", {"v": values}), "--format", "csv"))["v"].to_pylist() == values


@pytest.mark.parametrize("format_", ["parquet", "orc", "arrow", "csv"])
def test_a_table_without_rows_keeps_its_columns(read, save, format_):
    source = save("t.parquet", sample(FLAT, rows=0))
    assert read(read.copy(source, "--format", format_)).to_pydict() == {name: [] for name in FLAT}


@pytest.mark.parametrize("format_", CODECS)
def test_files_meet_their_target_size(read, save, format_):
    generator = random.Random(4)
    source = save(
        "t.parquet", {"id": range(150_000), "s": [generator.randbytes(8).hex() for _ in range(150_000)]}
    )
    written = read.copy(source, "--format", format_, "--compression", "zstd", "--target-file-size", "256k")
    sizes = [file.stat().st_size / (256 * 1024) for file in sorted(written.glob("part-*"))]
    assert len(sizes) > 3
    assert max(sizes) <= 1.2
    assert min(sizes[:-1]) >= 0.75


@pytest.mark.parametrize(("format_", "values"), [("csv", [[1]]), ("csv", [b"\xff"]), ("orc", [dt.time(1)])])
def test_a_type_that_a_format_lacks_is_refused(read, save, format_, values):
    assert "column odd" in read.error(save("t.parquet", {"odd": values}), "--format", format_)


def test_a_codec_that_a_format_lacks_is_wrong_usage(read, save):
    assert "gzip" in read.error(
        save("t.parquet", {"a": [1]}), "--format", "csv", "--compression", "snappy", status=2
    )


@pytest.mark.parametrize("kind", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("copies", [1, 60_000])
def test_every_arrow_spelling_is_read_and_declared_again(read, tmp_path, kind, copies):
    lists = [[1, 2], None, [3, None]]
    columns = {
        "large": pa.array(["a", None, "b" * 100], pa.large_string()),
        "view": pa.array(["a", None, "b" * 20], pa.string_view()),
        "large_list": pa.array(lists, pa.large_list(pa.int8())),
        "list_view": pa.array(lists, pa.list_view(pa.int8())),
        "fixed_list": pa.array(lists, pa.list_(pa.int8(), 2)),
        "decimal": pa.array([Decimal("1.5"), None, Decimal(-2)], pa.decimal32(5, 1)),
        "uuid": pa.array([b"0" * 16, None, b"1" * 16], pa.uuid()),
        "codes": pa.array(["x", None, "y"]).dictionary_encode(),
        "runs": pa.RunEndEncodedArray.from_arrays([2, 3], ["r", None]),
    }
    table = pa.table({name: pa.concat_arrays([column] * copies) for name, column in columns.items()})
    with kind(tmp_path / "t.arrow", table.schema) as writer:
        writer.write_table(table)
    (written,) = read.copy(tmp_path / "t.arrow", "--format", "arrow").glob("*.arrow")
    copy = pa.ipc.open_file(written).read_all()
    assert copy.drop(["codes", "runs"]).equals(table.drop(["codes", "runs"]))
    assert copy.select(["codes", "runs"]).to_pydict() == {
        "codes": ["x", None, "y"] * copies,
        "runs": ["r", "r", None] * copies,
    }


@pytest.mark.parametrize(
    ("moment", "words"), [(MOMENTS[1], "before 1970"), (dt.datetime(9999, 1, 1), "after 2261")]
)
def test_timestamps_that_some_orc_readers_refuse_get_a_notice(read, save, moment, words):
    read.copy(save("t.parquet", {"t": [[moment]]}), "--format", "orc")
    assert words in read.stderr


def test_orc_keeps_values_in_their_rows_below_a_null_struct(read, tmp_path):
    table = pa.table({"s": [{"inner": None if row % 3 == 0 else {"x": row}} for row in range(9)]})
    with pa.ipc.new_file(tmp_path / "t.arrow", table.schema) as writer:
        writer.write_table(table)
    (written,) = read.copy(tmp_path / "t.arrow", "--format", "orc").glob("*.orc")
    assert orc.read_table(written).equals(table)


def test_orc_keeps_nanoseconds_only_where_they_are_used(read, tmp_path):
    for nanos, unit in [(1000, "us"), (1001, "ns")]:
        orc.write_table(pa.table({"t": pa.array([nanos], pa.timestamp("ns"))}), tmp_path / "t.orc")
        column = read(tmp_path / "t.orc")["t"]
        assert (column.type.unit, column.cast(pa.timestamp("ns"))[0].value) == (unit, nanos)


@pytest.mark.parametrize(
    ("format_", "codec"),
    [("parquet", "snappy"), ("orc", "zstd"), ("arrow", "none"), ("csv", "gzip"), ("json", "zstd")],
)
def test_a_cut_file_fails_with_its_name(read, save, format_, codec):
    written = read.copy(save("t.parquet", sample(FLAT)), "--format", format_, "--compression", codec)
    (file,) = written.glob("part-*")
    whole = file.read_bytes()
    file.with_name("whole" + "".join(file.suffixes)).write_bytes(whole)
    for size in [len(whole) - 3, len(whole) // 2, 5, 0]:
        file.write_bytes(whole[:size])
        assert file.name in read.error(written)


def test_an_orc_decimal_with_impossible_digits_is_an_error(read, save, tmp_path):
    orc.write_table(pa.table({"price": pa.array([Decimal(1)], pa.decimal128(37, 3))}), tmp_path / "good.orc")
    stored = (tmp_path / "good.orc").read_bytes()
    precision_and_scale = bytes([0x28, 37, 0x30, 3])
    assert stored.count(precision_and_scale) == 1
    damaged = save("damaged.orc", stored.replace(precision_and_scale, bytes([0x28, 99, 0x30, 3])))
    assert "damaged.orc: a decimal column has more than 38 digits" in read.error(damaged)
