"""What each layout option promises about files."""

import json
import re

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from layout.layout_tables import data_files, events, partition_of, read_in_name_order, write_parts

ROWS = 1_200_000
TARGET = 2 << 20


@pytest.fixture(scope="module")
def table():
    return events(ROWS)


@pytest.fixture(scope="module")
def source(table, tmp_path_factory):
    return write_parts(table, tmp_path_factory.mktemp("events") / "in", 6, row_group_size=100_000)


@pytest.fixture
def write(croupier, source, tmp_path):
    def run(*layout):
        croupier(
            "repartition",
            source,
            "-o",
            tmp_path / "out",
            "--metrics",
            tmp_path / "metrics.json",
            "--threads",
            2,
            *layout,
        )
        assert (tmp_path / "out" / "_SUCCESS").exists()
        return tmp_path / "out"

    return run


def decisions(out):
    return {
        decision["kind"] for decision in json.loads((out.parent / "metrics.json").read_text())["decisions"]
    }


def assert_on_target(folder):
    *full, last = [path.stat().st_size for path in data_files(folder)]
    assert full
    assert all(0.8 * TARGET <= size <= 1.2 * TARGET for size in full), full
    assert last <= 1.2 * TARGET


def column_by_file(out, name):
    return [pq.ParquetFile(path).read([name])[name] for path in data_files(out)]


def test_without_a_layout_rows_keep_their_order(write, table):
    out = write("--target-file-size", TARGET)
    assert read_in_name_order(out).equals(table)
    assert_on_target(out)
    assert decisions(out) == {"skip_shuffle"}


@pytest.mark.parametrize("count", [[], ["-n", 3], ["-n", 40]])
@pytest.mark.parametrize("key", ["user", "hot", "score DESC"])
def test_ranges_with_their_sort_form_one_sorted_table(write, table, key, count):
    name = key.split()[0]
    out = write("--range-by", name, "--sort-by", key, "--target-file-size", TARGET, *count)
    assert read_in_name_order(out).equals(
        table.sort_by([(name, "descending" if "DESC" in key else "ascending")])
    )
    if not count:
        assert_on_target(out)


@pytest.mark.parametrize("key", ["id", "url"])
def test_ranges_are_balanced_and_disjoint(write, key):
    columns = column_by_file(write("--range-by", key, "-n", 10), key)
    assert len(columns) == 10
    assert all(0.9 < len(column) / (ROWS / 10) < 1.1 for column in columns)
    assert all(pc.max(a).as_py() < pc.min(b).as_py() for a, b in zip(columns, columns[1:], strict=False))


@pytest.mark.parametrize(
    "layout",
    [
        ["--by", "user"],
        ["--range-by", "user"],
        ["--by", "user", "--sort-by", "score"],
        ["--range-by", "user", "--sort-by", "user"],
    ],
)
def test_keys_without_a_count_stay_together_in_files_of_the_target_size(write, table, layout):
    out = write(*layout, "--target-file-size", TARGET)
    columns = column_by_file(out, "user")
    assert sum(map(len, columns)) == ROWS
    assert sum(len(column.unique()) for column in columns) == len(table["user"].unique())
    assert_on_target(out)
    assert "coalesce" in decisions(out)


def test_round_robin_is_even_and_repeatable(croupier, write, source, tmp_path):
    first = column_by_file(write("-n", 7), "id")
    assert {len(ids) for ids in first} == {ROWS // 7, ROWS // 7 + 1}
    croupier("repartition", source, "-o", tmp_path / "again", "-n", 7, "--threads", 1, "--memory", "256m")
    assert column_by_file(tmp_path / "again", "id") == first


@pytest.mark.parametrize("sort", [[], ["--sort-by", "user"]])
def test_a_hot_directory_is_shared_among_tasks_and_cut_to_size(write, table, sort):
    out = write("--partition-by", "hot", "--target-file-size", TARGET, *sort)
    expected = table.filter(pc.field("hot") == 5).drop_columns("hot")
    assert read_in_name_order(out / "hot=5").equals(expected.sort_by("user") if sort else expected)
    assert_on_target(out / "hot=5")
    assert len(data_files(out / "hot=3")) == 1
    assert "split_skew" in decisions(out)


@pytest.mark.parametrize("layout", [[], ["--sort-by", "user"], ["-n", 1]])
def test_files_have_exactly_the_record_limit(write, layout):
    counts = [len(ids) for ids in column_by_file(write("--max-records-per-file", 70_000, *layout), "id")]
    assert counts == [70_000] * 17 + [10_000]


def test_names_keep_their_order_past_a_thousand_files(write, table):
    out = write("-n", 1, "--max-records-per-file", 1000)
    assert pa.chunked_array([ids.combine_chunks() for ids in column_by_file(out, "id")]).equals(table["id"])


def test_all_options_combine(write, table):
    out = write(
        "--by",
        "user",
        "-n",
        2,
        "--partition-by",
        "day",
        "--bucket-by",
        "url",
        "--buckets",
        3,
        "--sort-by",
        "user DESC",
        "--compression",
        "zstd",
    )
    files = data_files(out)
    assert len(files) == 3 * 2 * 3
    assert {partition_of(path) for path in files} == {0, 1}
    for path in files:
        assert re.fullmatch(
            r"day=\d/part-0000\d-[-0-9a-f]{36}_0000\d\.c000\.zstd\.parquet", str(path.relative_to(out))
        )
    footer = pq.read_metadata(files[0])
    assert footer.row_group(0).sorting_columns == (pq.SortingColumn(1, descending=True),)
    assert json.loads(footer.metadata[b"croupier.layout"]) == {
        "version": 1,
        "bucket_by": ["url"],
        "buckets": 3,
        "sort_by": [{"column": "user", "descending": True, "nulls_first": False}],
    }
    assert pq.read_table(out).select(table.column_names).cast(table.schema).sort_by("id").equals(table)


def test_more_directories_than_the_shuffle_has_groups(croupier, tmp_path):
    table = events(10_000)
    croupier(
        "repartition",
        write_parts(table, tmp_path / "in"),
        "-o",
        tmp_path / "out",
        "--partition-by",
        "user",
        "--sort-by",
        "id DESC",
    )
    found = {
        int(path.parent.name[5:]): pq.ParquetFile(path).read(["id"])["id"].to_pylist()
        for path in data_files(tmp_path / "out")
    }
    expected = {}
    for id, user in reversed(list(enumerate(table["user"].to_pylist()))):
        expected.setdefault(user, []).append(id)
    assert found == expected


@pytest.mark.parametrize(
    "layout",
    [[], ["--by", "user"], ["--range-by", "id", "-n", 3], ["--partition-by", "day", "--sort-by", "id"]],
)
def test_no_rows_give_a_readable_table(croupier, table, tmp_path, layout):
    pq.write_table(table.slice(0, 0), tmp_path / "in.parquet")
    croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / "out", *layout)
    assert pq.read_table(tmp_path / "out").select(table.column_names).equals(table.slice(0, 0))
    pq.write_table(table.slice(0, 50), tmp_path / "in.parquet")
    croupier("repartition", tmp_path / "in.parquet", "-o", tmp_path / "out", "--mode", "append", *layout)
    assert sorted(pq.read_table(tmp_path / "out")["id"].to_pylist()) == list(range(50))
