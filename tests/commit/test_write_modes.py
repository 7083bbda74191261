"""What each write mode replaces, and what it refuses to touch."""

import os
import stat
import subprocess

import pyarrow as pa
import pytest
from table_files import all_ids, data_files, ids_by_directory, leftovers, refusal, rows, snapshot, write

MODES = ["append", "overwrite", "overwrite-partitions"]


@pytest.fixture
def new(tmp_path):
    return write(tmp_path / "new.parquet", rows(100, 104, parts=2))


@pytest.fixture
def table(croupier, tmp_path):
    old = write(tmp_path / "old.parquet", rows(0, 6))
    croupier("repartition", old, "-o", tmp_path / "table", "--partition-by", "part")
    return tmp_path / "table"


def refused_unchanged(croupier, tmp_path, *arguments):
    before = snapshot(tmp_path)
    message = refusal(croupier, *arguments)
    assert snapshot(tmp_path) == before
    return message


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("append", {"part=0": [0, 3, 100, 102], "part=1": [1, 4, 101, 103], "part=2": [2, 5]}),
        ("overwrite", {"part=0": [100, 102], "part=1": [101, 103]}),
        ("overwrite-partitions", {"part=0": [100, 102], "part=1": [101, 103], "part=2": [2, 5]}),
    ],
)
def test_a_mode_does_exactly_what_it_says(croupier, tmp_path, table, new, mode, expected):
    (table / "_notes").write_text("mine")
    table.chmod(0o750)
    (table / "part=0").chmod(0o700)
    croupier("repartition", new, "-o", table, "--partition-by", "PART", "--mode", mode)
    assert ids_by_directory(table) == expected
    assert sorted(os.listdir(table)) == ["_SUCCESS", "_notes", *expected]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (table, table / "part=0")] == [0o750, 0o700]
    assert leftovers(tmp_path) == []


@pytest.mark.parametrize("mode", ["error", *MODES])
@pytest.mark.parametrize("exists", [False, True])
def test_every_mode_starts_a_table(croupier, tmp_path, new, mode, exists):
    output = tmp_path / "lake" / "table"
    if exists:
        output.mkdir(parents=True)
    croupier("repartition", new, "-o", output, "--mode", mode)
    assert all_ids(output) == [100, 101, 102, 103]
    assert (output / "_SUCCESS").exists()


def test_the_default_mode_refuses_a_table(croupier, tmp_path, table, new):
    for extra in ([], ["--dry-run"]):
        assert "--mode" in refused_unchanged(croupier, tmp_path, "repartition", new, "-o", table, *extra)


def test_a_failed_job_leaves_not_even_parent_directories(croupier, tmp_path):
    refused_unchanged(croupier, tmp_path, "repartition", tmp_path / "missing", "-o", tmp_path / "a/b/table")


@pytest.mark.parametrize("how", ["same", "contains", "output links", "input links"])
def test_the_output_may_be_the_input(croupier, tmp_path, table, how):
    link = tmp_path / "link"
    link.symlink_to(table)
    source = {"contains": table / "part=1", "input links": link}.get(how, table)
    expected = all_ids(source.resolve())
    croupier("repartition", source, "-o", link if how == "output links" else table, "--mode", "overwrite")
    assert ids_by_directory(table) == {".": expected}
    assert link.is_symlink()


def test_appending_a_table_to_itself_doubles_it_once(croupier, table):
    croupier("repartition", table, "-o", table, "--partition-by", "part", "--mode", "append")
    assert all_ids(table) == sorted(2 * list(range(6)))


@pytest.mark.parametrize("directory", [".", "part=0"])
def test_a_shell_inside_the_table_sees_the_result(croupier, table, new, directory):
    script = '"$0" repartition "$1" -o "$2" --partition-by part --mode overwrite --quiet && ls'
    command = ["sh", "-c", script, croupier.path, new, table]
    listed = subprocess.run(command, cwd=table / directory, capture_output=True, text=True, check=True)
    assert sorted(listed.stdout.split()) == sorted(os.listdir(table / directory))
    assert all_ids(table) == [100, 101, 102, 103]


@pytest.mark.parametrize(
    "stranger", ["thesis.docx", "notes.txt", "report.csv", "photos/a.parquet", ".git/HEAD"]
)
@pytest.mark.parametrize("beside_data", [False, True])
def test_a_folder_that_is_not_a_table_is_not_overwritten(croupier, tmp_path, new, stranger, beside_data):
    folder = tmp_path / "folder"
    (folder / stranger).parent.mkdir(parents=True)
    (folder / stranger).write_text("a,b\n1,2\n")
    if beside_data:
        write(folder / "part-0.parquet", rows(0, 2))
    message = refused_unchanged(croupier, tmp_path, "repartition", new, "-o", folder, "--mode", "overwrite")
    assert "not a table" in message
    assert stranger.split("/")[0] in message


def test_a_file_is_not_overwritten(croupier, tmp_path, new):
    for output in (new, new / "table"):
        arguments = ["repartition", new, "-o", output, "--mode", "overwrite"]
        assert "is a file" in refused_unchanged(croupier, tmp_path, *arguments)


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
        ("_spark_metadata/0", "Spark stream"),
    ],
)
def test_a_table_with_a_log_is_refused_by_name(croupier, tmp_path, table, new, log, name):
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    for mode in MODES:
        arguments = ["repartition", new, "-o", table, "--partition-by", "part", "--mode", mode]
        assert name in refused_unchanged(croupier, tmp_path, *arguments)
    for directory in (table, table / "part=0"):
        assert name in refused_unchanged(croupier, tmp_path, "compact", directory)


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ([], "not partitioned"),
        (["--partition-by", "id"], "partitioned by id"),
        (["--partition-by", "part", "--format", "orc"], "orc"),
        (["--partition-by", "part", "--bucket-by", "id", "--buckets", "2"], "not bucketed"),
    ],
)
def test_an_append_must_match_the_layout(croupier, tmp_path, table, new, layout, cause):
    arguments = ["repartition", new, "-o", table, "--mode", "append", *layout]
    assert cause in refused_unchanged(croupier, tmp_path, *arguments)


def test_an_append_must_match_buckets_and_types(croupier, tmp_path, new):
    output = ["-o", tmp_path / "buckets", "--mode", "append", "--bucket-by", "id", "--buckets"]
    for _ in range(2):
        croupier("repartition", new, *output, 2)
    assert "3 buckets" in refused_unchanged(croupier, tmp_path, "repartition", new, *output, 3)
    text = write(tmp_path / "text.parquet", pa.table({"id": [1], "noise": ["loud"]}))
    assert "noise" in refused_unchanged(croupier, tmp_path, "repartition", text, *output, 2)


def test_a_linked_partition_is_not_overwritten(croupier, tmp_path, table, new):
    (table / "part=0").rename(tmp_path / "elsewhere")
    (table / "part=0").symlink_to(tmp_path / "elsewhere")
    arguments = ["repartition", new, "-o", table, "--partition-by", "part", "--mode"]
    for mode in ("overwrite", "overwrite-partitions"):
        assert "symbolic link" in refused_unchanged(croupier, tmp_path, *arguments, mode)
    croupier(*arguments, "append")
    assert all_ids(tmp_path / "elsewhere") == [0, 3, 100, 102]


def test_writing_no_rows_keeps_what_the_mode_keeps(croupier, tmp_path, table):
    arguments = ["repartition", write(tmp_path / "none.parquet", rows(0, 1).slice(0, 0)), "-o", table]
    before = data_files(table)
    for mode in ("append", "overwrite-partitions"):
        croupier(*arguments, "--partition-by", "part", "--mode", mode)
        assert data_files(table) == before
    croupier(*arguments, "--mode", "overwrite")
    assert ids_by_directory(table) == {".": []}


def test_a_file_without_rows_gives_way_to_partitions(croupier, tmp_path, new):
    write(tmp_path / "table/part-0.parquet", rows(0, 1).slice(0, 0))
    croupier("repartition", new, "-o", tmp_path / "table", "--partition-by", "part", "--mode", "append")
    assert ids_by_directory(tmp_path / "table") == {"part=0": [100, 102], "part=1": [101, 103]}
