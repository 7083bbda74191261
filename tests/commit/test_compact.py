"""`croupier compact`: on target, layout kept, and a second run does nothing."""

import json
import re

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest
from table_files import (
    all_ids,
    data_files,
    ids_by_directory,
    ids_in,
    leftovers,
    refusal,
    rows,
    snapshot,
    write,
    write_crumbs,
)


@pytest.fixture
def table(tmp_path):
    return tmp_path / "table"


@pytest.fixture
def compact(croupier, tmp_path, table):
    """Compacts twice, and checks that the second run changes nothing."""

    def run(*options):
        croupier("compact", table, *options)
        once = snapshot(table)
        assert "Nothing to compact" in croupier("compact", table, *options).stderr
        assert snapshot(table) == once
        assert leftovers(tmp_path) == []
        return data_files(table)

    return run


def assert_on_target(files, target):
    sizes = sorted(file.stat().st_size for file in files)
    assert sizes[-1] <= 1.2 * target, sizes
    assert all(size >= 0.8 * target for size in sizes[1:]), sizes


def row_groups(file):
    footer = pq.read_metadata(file)
    return [footer.row_group(index) for index in range(footer.num_row_groups)]


def test_small_files_are_merged_in_order(compact, table):
    write_crumbs(table, files=300, rows_each=1000)
    files = compact("--target-file-size", "512k")
    assert_on_target(files, 512 * 1024)
    assert [id_ for file in files for id_ in ids_in(file)] == list(range(300_000))
    assert not (table / "_SUCCESS").exists()


def test_oversized_files_are_split_and_good_ones_left_alone(compact, table):
    good = write(table / "good.parquet", rows(0, 20_000))
    write(table / "huge.parquet", rows(20_000, 300_000))
    before = good.stat()
    files = compact("--target-file-size", before.st_size)
    assert_on_target(files, before.st_size)
    assert (good.stat().st_ino, good.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert all_ids(table) == list(range(300_000))


def test_directories_are_kept(compact, table):
    for index, directory in enumerate(["a=1/b=x%2Fy", "a=1/b=2", "a=2/b=2", "2025/01"]):
        write_crumbs(table / directory, files=index + 1, rows_each=10, first_id=100 * index)
    before = ids_by_directory(table)
    assert len(compact()) == 4
    assert ids_by_directory(table) == before


def test_hive_buckets_are_merged_only_within_themselves(croupier, compact, table):
    names = ["000000_0", "000000_0_copy_1", "00000_0_part-00003-x_00000.c000.parquet", "000001_0"]
    for index, name in enumerate(names):
        write(table / name, rows(10 * index, 10 * index + 10))
    write(table / "000002_0", rows(0, 0))
    write(table / "000003_0", rows(40, 50_000))
    assert "Hive's names" in croupier("compact", table, "--dry-run").stderr
    merged, *others = compact("--target-file-size", "100k")
    assert merged.name.startswith("000000_0_part-")
    assert ids_in(merged) == list(range(30))
    assert [file.name for file in others] == ["000001_0", "000002_0", "000003_0"]


def test_buckets_order_and_codec_are_kept(croupier, compact, tmp_path, table):
    layout = ["--bucket-by", "id", "--buckets", 3, "--sort-by", "noise DESC", "--compression", "zstd"]
    for start in range(0, 3000, 1000):
        source = write(tmp_path / "source.parquet", rows(start, start + 1000))
        croupier("repartition", source, "-o", table, "--mode", "append", *layout)

    def ids_by_bucket():
        return sorted(
            (re.search(r"_(\d{5})\.", file.name)[1], id_)
            for file in data_files(table)
            for id_ in ids_in(file)
        )

    before = ids_by_bucket()
    declared = pq.read_metadata(data_files(table)[0]).metadata[b"croupier.layout"]
    files = compact()
    assert len(files) == 3
    assert ids_by_bucket() == before
    for file in files:
        noise = pq.read_table(file)["noise"].to_pylist()
        assert noise == sorted(noise, reverse=True)
        assert pq.read_metadata(file).metadata[b"croupier.layout"] == declared
        assert row_groups(file)[0].column(0).compression == "ZSTD"


def test_another_writers_declared_order_is_kept(compact, table):
    for start in (0, 100):
        ordered = rows(start, start + 100).sort_by("noise")
        write(table / f"data_{start}.parquet", ordered, sorting_columns=[pq.SortingColumn(2)])
    [file] = compact()
    assert pq.read_table(file) == pq.read_table(file).sort_by("noise")
    assert row_groups(file)[0].sorting_columns == (pq.SortingColumn(2),)


def test_an_order_can_be_given(croupier, compact, table):
    write_crumbs(table, files=3, rows_each=10)
    assert "nope" in croupier("compact", table, "--sort-by", "nope", check=False).stderr
    [file] = compact("--sort-by", "ID DESC")
    assert ids_in(file) == list(reversed(range(30)))


@pytest.mark.parametrize("codec", ["none", "gzip", "lz4", "brotli"])
def test_files_of_different_codecs_or_columns_are_not_mixed(compact, table, codec):
    write_crumbs(table, files=2, rows_each=10, compression=codec)
    write_crumbs(table, files=2, rows_each=10, first_id=20)
    for start in (40, 50):
        write(table / f"narrow-{start}.parquet", rows(start, start + 10).drop_columns("noise"))

    def kinds():
        return {
            (row_groups(file)[0].column(0).compression, len(pq.read_schema(file)))
            for file in data_files(table)
        }

    before = kinds()
    assert len(compact()) == 3
    assert kinds() == before
    assert all_ids(table) == list(range(60))


def test_types_and_footer_entries_are_kept(compact, table):
    columns = {
        "small": pa.array([1, None], pa.uint8()),
        "at": pa.array([1, 2], pa.timestamp("ms", "UTC")),
        "nested": pa.array([{"a": [1.5]}, None]),
        "price": pa.array([1, 2], pa.decimal128(7, 2)),
    }
    source = pa.table(columns).replace_schema_metadata({"owner": "sales"})
    for name in "ab":
        write(table / f"{name}.parquet", source)
    [file] = compact()
    assert pq.read_table(file) == pa.concat_tables([source, source])
    assert pq.read_metadata(file).metadata[b"owner"] == b"sales"


def test_only_healthy_row_groups_are_copied(compact, table):
    write(table / "a.parquet", rows(0, 110_000))
    write(table / "b.parquet", rows(110_000, 230_000))
    write(table / "c.parquet", rows(230_000, 400_000), row_group_size=1000)
    write_crumbs(table, files=5, rows_each=10, first_id=400_000)
    copied = [row_groups(table / name)[0] for name in ("a.parquet", "b.parquet")]
    [file] = compact()

    def shape(group):
        return group.num_rows, [group.column(index).total_compressed_size for index in range(3)]

    groups = row_groups(file)
    assert [shape(group) for group in groups[:2]] == [shape(group) for group in copied]
    assert [group.num_rows for group in groups[2:]] == [170_050]
    assert ids_in(file) == list(range(400_050))


@pytest.mark.parametrize(
    ("kind", "codec"),
    [("orc", "zstd"), ("orc", "uncompressed"), ("arrow", "zstd"), ("arrow", "lz4"), ("arrow", None)],
)
def test_orc_and_arrow_tables(compact, table, kind, codec):
    table.mkdir()
    for start in range(0, 100_000, 2500):
        source, path = rows(start, start + 2500), table / f"crumb-{start:06}.{kind}"
        if kind == "orc":
            orc.write_table(source, path, compression=codec)
            continue
        with pa.ipc.new_file(
            path, source.schema, options=pa.ipc.IpcWriteOptions(compression=codec)
        ) as writer:
            writer.write_table(source)
    before = ds.dataset(table, format=kind).to_table()
    files = compact("--target-file-size", "256k")
    assert_on_target(files, 256 * 1024)
    assert ds.dataset(table, format=kind).to_table() == before
    if kind == "orc":
        assert orc.ORCFile(files[0]).compression == codec.upper()
    else:
        frames = {"zstd": b"\x28\xb5\x2f\xfd", "lz4": b"\x04\x22\x4d\x18"}
        assert [name for name, magic in frames.items() if magic in files[0].read_bytes()] == (
            [codec] if codec else []
        )


def test_files_without_rows_go_but_the_schema_stays(compact, table):
    none = rows(0, 1).slice(0, 0)
    for name in ("a=1/x", "a=1/y", "a=1/z", "a=2/x"):
        write(table / f"{name}.parquet", none)
    write(table / "a=2/y.parquet", rows(0, 5))
    assert [str(file.relative_to(table)) for file in compact()] == ["a=1/z.parquet", "a=2/y.parquet"]


def test_a_dry_run_describes_and_changes_nothing(croupier, tmp_path, table):
    write_crumbs(table / "a=1", files=4, rows_each=10)
    before = snapshot(tmp_path)
    assert "a=1: rewrite 4 files" in croupier("compact", table, "--dry-run").stdout
    assert snapshot(tmp_path) == before


def test_what_cannot_be_compacted_is_named_and_left(croupier, tmp_path, table):
    assert "no such directory" in refusal(croupier, "compact", table)
    write_crumbs(table, files=3, rows_each=10)
    (table / "cut.parquet").write_bytes(data_files(table)[0].read_bytes()[:-20])
    (tmp_path / "text").mkdir()
    (tmp_path / "text/a.csv").write_text("a\n1\n")
    before = snapshot(tmp_path)
    assert "cut.parquet" in refusal(croupier, "compact", table)
    assert "croupier repartition" in refusal(croupier, "compact", tmp_path / "text")
    assert snapshot(tmp_path) == before


def test_it_repairs_a_text_table_too(croupier, table):
    (table / "_croupier").mkdir(parents=True)
    for name in ("old.csv", "new.csv"):
        (table / name).write_text("a\n1\n")
    change = {"directory": "", "added": ["new.csv"], "removed": ["old.csv"], "exchange": False}
    journal = {"version": 1, "writes_marker": True, "changes": [change]}
    (table / "_croupier/committed.json").write_text(json.dumps(journal))
    assert "finishing an interrupted change" in croupier("compact", table).stderr
    assert sorted(path.name for path in table.iterdir()) == ["_SUCCESS", "new.csv"]


def test_auto_compaction_touches_only_what_was_appended_to(croupier, tmp_path, table):
    for part in range(2):
        for start in (0, 10):
            write(table / f"part={part}/{start}.parquet", rows(start, start + 10).drop_columns("part"))
    more = write(tmp_path / "more.parquet", rows(20, 30, parts=1))
    croupier("repartition", more, "-o", table, "--partition-by", "part", "--mode", "append", "--auto-compact")
    assert [file.parent.name for file in data_files(table)] == ["part=0", "part=1", "part=1"]
    assert ids_by_directory(table) == {"part=0": list(range(30)), "part=1": list(range(20))}


def test_spark_still_reads_its_own_buckets(spark, compact, table):
    source = spark.range(0, 600, numPartitions=3).selectExpr(
        "id", "id % 2 AS part", "timestamp_seconds(id) AS at"
    )
    source.write.partitionBy("part").bucketBy(4, "id").option("path", str(table)).saveAsTable("compacted")
    try:
        assert len(data_files(table)) == 24
        assert len(compact()) == 8
        assert [path.name for path in table.rglob("*.crc")] == ["._SUCCESS.crc"]
        spark.catalog.refreshTable("compacted")
        result = spark.table("compacted").select(*source.columns)
        assert sorted(result.collect()) == sorted(source.collect())
        bucket = "int(regexp_extract(input_file_name(), '_([0-9]{5})[.]', 1))"
        assert result.where(f"{bucket} != pmod(hash(id), 4)").count() == 0
    finally:
        spark.sql("DROP TABLE compacted")
