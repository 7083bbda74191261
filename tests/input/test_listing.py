"""Which files make a table, and the columns that their directories add."""

import datetime as dt
import gzip
import resource

import pyarrow as pa
import pyarrow.orc as orc
import pytest


def ids(table):
    return table["id"].to_pylist()


def test_hidden_files_are_skipped_and_files_without_extension_are_read(read, save, tmp_path):
    save("a.parquet", {"id": [1]})
    save("deep/000000_0", {"id": [2]})
    for name in ["_SUCCESS", ".a.parquet.crc", "_metadata", "b.parquet._COPYING_", "_temporary/0/x.parquet"]:
        save(name, "not data")
    save("marker", "")
    assert ids(read(tmp_path)) == [1, 2]


def test_formats_are_told_by_content(read, save, tmp_path):
    orc.write_table(pa.table({"id": [1]}), tmp_path / "a")
    with pa.ipc.new_stream(tmp_path / "b", pa.schema({"id": pa.int64()})) as stream:
        stream.write_table(pa.table({"id": [2]}))
    save("c", gzip.compress(b'{"id": 3}\n'))
    save("d.txt", "id\n4\n")
    assert ids(read(*(tmp_path / name for name in ["a", "b", "c", "d.txt"]))) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("*/1.parquet", [1, 3]), ("{b,a}/[2-9].parquet", [2]), ("**/?.parquet", [1, 2, 3, 4]), ("a*", [1, 2])],
)
def test_globs(read, save, tmp_path, pattern, expected):
    for index, name in enumerate(["a/1", "a/2", "b/1", "b/c/1"]):
        save(f"odd [name]/{name}.parquet", {"id": [index + 1]})
    assert ids(read(f"{tmp_path}/odd [name]/{pattern}")) == expected


def test_a_file_named_twice_is_read_once(read, save, tmp_path):
    assert ids(read(save("a.parquet", {"id": [1]}), f"file://{tmp_path}")) == [1]


def test_missing_and_stray_inputs_are_named(read, save, tmp_path):
    assert "nothing matches" in read.error(tmp_path / "*.csv")
    assert "no such file" in read.error(tmp_path / "absent")
    assert "no data files" in read.error(tmp_path)
    save("a.parquet", {"id": [1]})
    save("notes.txt", "hello")
    assert all(word in read.error(tmp_path) for word in ["a.parquet", "notes.txt", "*.parquet"])


@pytest.mark.parametrize(
    ("marker", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
@pytest.mark.parametrize("target", ["", "t", "t/data", "t/data/a.parquet", "t/data/*.parquet", "*/data"])
def test_lakehouse_tables_are_refused_from_any_level(read, save, tmp_path, marker, kind, target):
    save("t/data/a.parquet", {"id": [1]})
    save(f"t/{marker}", "{}")
    assert f"{kind} table" in read.error(tmp_path / target)


@pytest.mark.parametrize("name", ["000000_0", "a.parquet", "a.orc"])
@pytest.mark.parametrize("head", [b"RCF\x01", b"SEQ\x06\x2dorg.apache.hadoop.hive.ql.io.RCFile$KeyBuffer"])
def test_rcfile_is_refused_by_name(read, save, name, head):
    assert "RCFile" in read.error(save(name, head + bytes(64)))


@pytest.mark.parametrize(
    ("names", "type_", "values"),
    [
        (["-1", "7", "__HIVE_DEFAULT_PARTITION__"], pa.int32(), [-1, 7, None]),
        (["1", "3000000000"], pa.int64(), [1, 3000000000]),
        (["007", "8"], pa.string(), ["007", "8"]),
        (["1.5", "2.25"], pa.float64(), [1.5, 2.25]),
        (["1.10", "1.2"], pa.string(), ["1.10", "1.2"]),
        (["1E5", "2"], pa.string(), ["1E5", "2"]),
        (["2024-01-31"], pa.date32(), [dt.date(2024, 1, 31)]),
        (["2024-1-3"], pa.string(), ["2024-1-3"]),
        (
            ["2024-01-31 10%3A00%3A00"],
            pa.timestamp("us", "UTC"),
            [dt.datetime(2024, 1, 31, 10, tzinfo=dt.UTC)],
        ),
        (["100%", "NULL", "a%2Fb%3D+c", "true"], pa.string(), ["100%", "NULL", "a/b=+c", "true"]),
    ],
)
def test_partition_values_keep_their_meaning(read, save, tmp_path, names, type_, values):
    for name in names:
        save(f"k={name}/a.parquet", {"id": [1]})
    assert read(tmp_path)["k"] == pa.chunked_array([pa.array(values, type_)])


def test_partition_columns_lie_below_what_the_user_names(read, save, tmp_path):
    save("a=1/b=007/f.parquet", {"id": [1], "B": ["stale"]})
    assert read(tmp_path).to_pylist() == [{"id": 1, "a": 1, "b": "007"}]
    assert read(tmp_path / "a=1", "--schema", "b INT").to_pylist() == [{"id": 1, "b": 7}]
    assert read(tmp_path / "*/*/*.parquet").column_names == ["id", "a", "b"]


def test_a_glob_that_the_shell_expanded_keeps_its_partition_column(read, save, tmp_path):
    for name in ["_SUCCESS", "_temporary/0/f.parquet", "a=1/f.parquet", "a=2/f.parquet"]:
        save(name, {"id": [1]})
    assert read(*sorted(tmp_path.iterdir())).to_pydict() == {"id": [1, 1], "a": [1, 2]}


def test_uneven_partition_levels_name_both_files(read, save, tmp_path):
    files = [save("a=1/x.parquet", {"id": [1]}), save("a=2/b=1/y.parquet", {"id": [2]})]
    assert all(str(file) in read.error(tmp_path) for file in files)


def test_many_files_need_few_descriptors(read, save, tmp_path):
    for index in range(300):
        save(f"{index:03}.parquet", {"id": [index]})
    table = read(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert ids(table) == list(range(300))
