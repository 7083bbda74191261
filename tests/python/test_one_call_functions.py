"""The functions that mirror the commands, and the Arrow data that they take and give."""

import json
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import croupier as cr

TABLE = pa.table(
    {"id": range(1000), "key": [i % 37 for i in range(1000)], "text": [f"t{i % 5}" for i in range(1000)]}
)


def files_in(folder):
    """Each file's rows, by its directory and partition."""
    return sorted(
        (str(path.parent.relative_to(folder)), path.name[:10], pq.ParquetFile(path).read().to_pydict()["id"])
        for path in folder.rglob("*.parquet")
    )


def reader_of(batches):
    return pa.RecordBatchReader.from_batches(TABLE.schema, batches)


@pytest.fixture
def source(tmp_path):
    pq.write_table(TABLE, tmp_path / "source.parquet")
    return tmp_path / "source.parquet"


@pytest.mark.parametrize(
    "layout",
    [
        {"by": "key", "partitions": 5, "sort_by": "id DESC"},
        {"partition_by": "text", "max_records_per_file": 200, "where": "id > 10", "select": "id, text"},
        {"range_by": "key,id", "partitions": 3, "sort_by": "key,id"},
        {"bucket_by": "key", "buckets": 4, "compression": "zstd"},
    ],
)
def test_repartition_writes_what_the_command_does(croupier, source, tmp_path, layout):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in layout.items()]
    printed = croupier("repartition", source, "-o", tmp_path / "command", *flags).stdout
    for name, each in {"files": source, "arrow": TABLE}.items():
        result = cr.repartition(each, tmp_path / name, **layout)
        assert files_in(tmp_path / name) == files_in(tmp_path / "command")
        assert result.rows == sum(len(ids) for _, _, ids in files_in(tmp_path / name))
        assert result.create_table.count("\n") == printed.count("\n")
        assert all((tmp_path / name / path).exists() for path in pa.table(result)["path"].to_pylist())


@pytest.mark.parametrize(
    "make",
    [
        lambda: pl.DataFrame(TABLE),
        lambda: pd.concat([TABLE.to_pandas()[:500], TABLE.to_pandas()[500:].reset_index(drop=True)]),
        lambda: duckdb.from_arrow(TABLE),
        lambda: reader_of(TABLE.to_batches(7)),
        lambda: TABLE.set_column(2, "text", TABLE["text"].dictionary_encode()),
        lambda: cr.sql("SELECT * FROM t", {"t": TABLE}),
    ],
    ids=["polars", "pandas", "duckdb", "reader", "dictionary", "croupier"],
)
def test_any_arrow_source_is_taken(make, tmp_path):
    cr.repartition(make(), tmp_path / "out", by=["text"], partitions=3)
    assert pq.read_table(tmp_path / "out").sort_by("id").to_pylist() == TABLE.to_pylist()
    twice = cr.sql("SELECT count(*) FROM t a JOIN t b USING (id)", {"t": make()})
    assert twice.collect() == [(1000,)]


def test_other_libraries_take_a_result_any_number_of_times(source):
    result = cr.sql("SET TIME ZONE 'UTC'; SELECT * FROM t ORDER BY id", {"t": source})
    source.unlink()
    assert pa.table(result) == TABLE
    assert pl.DataFrame(result).to_dicts() == TABLE.to_pylist()
    assert pd.DataFrame.from_arrow(result).to_dict("records") == TABLE.to_pylist()
    assert duckdb.sql("SELECT sum(id) FROM result").fetchall() == [(499500,)]


def test_a_stream_outlives_its_session():
    reader = pa.RecordBatchReader.from_stream(cr.Session().range(200_000).repartition(3))
    assert sorted(reader.read_all()["id"].to_pylist()) == list(range(200_000))


def test_a_table_in_memory_is_not_copied():
    table = pa.table({"id": range(100_000)})
    copy = cr.Session(threads=1).createDataFrame(table).toArrow()
    assert copy["id"].chunk(0).buffers()[1].address == table["id"].chunk(0).buffers()[1].address


def test_sql_writes_and_explains(source, tmp_path):
    query = "SELECT id, text FROM t WHERE key = 1"
    dry = cr.sql(query, {"t": source}, output=tmp_path / "out", partition_by="text", dry_run=True)
    assert "Filter" in dry.plan and not (tmp_path / "out").exists()
    assert cr.sql(query, {"t": source}, output=tmp_path / "out", partition_by="text").rows == 27
    assert "Physical Plan" in cr.sql(f"EXPLAIN {query}", {"t": TABLE}).first().plan
    assert cr.sql("SET TIME ZONE 'UTC'").collect() == []


def test_compact_and_inspect(croupier, source, tmp_path):
    table = tmp_path / "table"
    cr.repartition(source, table, partitions=9)
    facts = cr.inspect(table, "key", partitions=4)
    assert facts == json.loads(croupier("inspect", table, "--key", "key", "-n", 4, "--json").stdout)
    assert str(facts) == croupier("inspect", table, "--key", "key", "-n", 4).stdout
    assert cr.inspect(TABLE, ["key"], partitions=4)["key"]["partition_rows"] == facts["key"]["partition_rows"]
    assert [column["max"] for column in cr.inspect(TABLE)["columns"]] == ["999", "36", "t4"]

    assert "9 files would be replaced" in cr.compact(table, dry_run=True).plan
    result = cr.compact(table, sort_by=["id DESC"])
    assert (result.files_replaced, len(result.files)) == (9, 1)
    assert files_in(table)[0][2] == list(range(999, -1, -1))


def test_metrics_and_reports(source, tmp_path):
    paths = {"metrics": tmp_path / "metrics.json", "report": tmp_path / "report.html"}
    result = cr.repartition(source, tmp_path / "out", by="key", partitions=2, **paths)
    assert json.loads(paths["metrics"].read_text())["stages"] == result.metrics["stages"] != []
    assert paths["report"].stat().st_size > 0


def test_a_wrong_option_leaves_a_stream_unread(tmp_path):
    reader = reader_of(TABLE.to_batches(100))
    with pytest.raises(ValueError, match="^by: there is no column 'nope'; the columns are id, key, text$"):
        cr.repartition(reader, tmp_path / "out", by="nope")
    with pytest.raises(ValueError, match="no column 'nope'"):
        cr.partition(reader, "nope", 2)
    assert cr.repartition(reader, tmp_path / "out").rows == 1000


def test_errors_are_ordinary_exceptions(source, tmp_path):
    out = tmp_path / "out"
    with pytest.raises(FileNotFoundError, match="absent"):
        cr.repartition(tmp_path / "absent", out)
    with pytest.raises(TypeError, match="'partition'"):
        cr.repartition(source, out, partition=3)
    with pytest.raises(TypeError, match="__arrow_c_stream__"):
        cr.repartition({"id": [1]}, out)
    with pytest.raises(ValueError, match="bucket_by and buckets need each other"):
        cr.repartition(source, out, bucket_by="id")
    with pytest.raises(ValueError, match="null character"):
        cr.repartition(source, f"{out}\0more")
    with pytest.raises(ValueError, match="by is empty"):
        cr.repartition(source, out, by=[])
    with pytest.raises(cr.CroupierError, match="line 1, column 8: there is no column 'x'"):
        cr.sql("SELECT x FROM t", {"t": source})
    assert not out.exists()
    cr.repartition(source, out)
    with pytest.raises(FileExistsError, match="pass mode overwrite"):
        cr.repartition(source, out)


def test_names_in_a_list_stay_text(tmp_path):
    table = pa.table({"id": [1, 2, 3], "a, `b`": [3, 1, 2], "c desc": ["x", "x", "x"]})
    cr.repartition(table, tmp_path / "it's {a} *", partition_by=["c desc"], sort_by=["a, `b` DESC"])
    assert [(folder, ids) for folder, _, ids in files_in(tmp_path / "it's {a} *")] == [
        ("c desc=x", [1, 3, 2])
    ]


def run_python(code, *arguments, flags=()):
    environment = {"PYTHONPATH": str(Path(cr.__file__).parent.parent)}
    command = [sys.executable, *flags, "-c", code, *map(str, arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_no_other_package_is_needed(tmp_path):
    code = """if True:
        import sys, croupier
        session = croupier.Session()
        session.createDataFrame([(1, "a")], ["n", "s"]).write.parquet(sys.argv[1])
        print(croupier.sql("TABLE t", {"t": sys.argv[1]}).collect())"""
    assert run_python(code, tmp_path / "out", flags=["-S"]) == "[Row(n=1, s='a')]\n"


def test_a_stream_in_or_out_stays_within_the_memory_limit(tmp_path):
    code = """if True:
        import os, sys, pyarrow as pa, pyarrow.compute as pc, croupier
        def peak():
            with open("/proc/self/status") as status:
                return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) // 1024
        def batches(count):
            for i in range(count):
                fresh = pa.py_buffer(noise + b"!")
                blobs = pa.Array.from_buffers(pa.binary(1024), 4096, [None, fresh])
                yield pa.record_batch({"id": pc.add(ids, i * 4096), "blob": blobs})
        noise, ids = os.urandom(4096 * 1024), pa.array(range(4096))
        schema = next(batches(1)).schema
        before = peak()
        source = pa.RecordBatchReader.from_batches(schema, batches(100))
        croupier.repartition(source, sys.argv[1], by="id", partitions=8, memory="256m")
        back = croupier.Session(memory="256m").read.parquet(sys.argv[1])
        total = sum(pc.sum(batch["id"]).as_py() for batch in pa.RecordBatchReader.from_stream(back))
        print(total, peak() - before)"""
    total, growth = map(int, run_python(code, tmp_path / "out").split())
    assert total == sum(range(100 * 4096))
    assert growth < 256
