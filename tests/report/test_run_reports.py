"""--metrics and --report for our own runs."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from event_logs import kinds

ROWS = 200_000


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    ids = np.arange(ROWS)
    table = pa.table({"id": ids, "customer": np.where(ids % 5 < 2, 7, ids), "day": ids % 120})
    path = tmp_path_factory.mktemp("orders") / "orders.parquet"
    pq.write_table(table, path)
    return path


@pytest.fixture
def measure(croupier, tmp_path):
    def run(*arguments):
        croupier(*arguments, "--metrics", tmp_path / "metrics.json")
        return json.loads((tmp_path / "metrics.json").read_text())

    return run


def test_every_command_writes_a_page_and_prints_its_summary(croupier, orders, tmp_path):
    for arguments in [
        ["repartition", orders, "-o", tmp_path / "out", "-n", 3],
        ["compact", tmp_path / "out"],
        ["inspect", orders, "--key", "customer"],
        ["sql", f"SELECT count(DISTINCT customer) FROM parquet.`{orders}`"],
    ]:
        page = tmp_path / f"{arguments[0]}.html"
        result = croupier(*arguments, "--report", page)
        assert f"<h1>croupier {arguments[0]}</h1>" in page.read_text() and "Task timeline" in page.read_text()
        assert "No findings." in result.stderr and "No findings." not in result.stdout
    assert croupier("inspect", orders, "--report", page, "--quiet").stderr == ""


def test_a_shuffle_records_its_hot_keys_and_its_reader(measure, orders, tmp_path):
    metrics = measure("repartition", orders, "-o", tmp_path / "out", "--by", "customer", "-n", 8)
    shuffle, write = metrics["stages"]
    [hot] = shuffle["hot_keys"]
    assert hot["key"] == "7" and hot["share"] == pytest.approx(0.4, abs=0.02)
    assert write["inputs"] == [shuffle["id"]]
    assert metrics["findings"] == []


def test_a_query_records_its_operators_and_its_broadcast(measure, orders):
    query = "SELECT /*+ BROADCAST(b) */ count(*) FROM t a JOIN t b ON a.id = b.customer"
    broadcast, join, *_ = measure("sql", query, "--table", f"t={orders}")["stages"]
    assert join["inputs"] == [broadcast["id"]]
    assert "BroadcastHashJoin on id" in join["operators"]


def test_small_files_are_found_until_they_are_compacted(measure, orders, tmp_path):
    out = tmp_path / "out"
    [written] = measure("repartition", orders, "-o", out, "-n", 150)["findings"]
    assert written["kind"] == "small_files" and "wrote 150 files" in written["message"]
    query = ["sql", f"SELECT sum(id) FROM parquet.`{out}`"]
    [read] = measure(*query)["findings"]
    assert read["code"] == f"croupier compact '{out}'"
    assert kinds(measure("compact", out)) == kinds(measure(*query)) == []


def test_one_file_for_each_directory_is_healthy(measure, orders, tmp_path):
    assert kinds(measure("repartition", orders, "-o", tmp_path / "out", "--partition-by", "day")) == []


def test_the_advised_memory_ends_a_spill(measure, tmp_path):
    query = "SELECT /*+ REPARTITION(8, id) */ id, id + 1 AS a, id + 2 AS b, id + 3 AS c FROM range(6000000)"
    job = ["sql", query, "-o", tmp_path / "out", "--mode", "overwrite", "--format", "arrow", "--threads", 2]
    job += ["--conf", "spark.shuffle.compress=false"]
    [spill, *_] = [
        finding for finding in measure(*job, "--memory", "256m")["findings"] if finding["kind"] == "spill"
    ]
    advised = measure(*job, "--memory", spill["settings"]["spark.croupier.memory"])
    assert [stage["spill_bytes"] for stage in advised["stages"]] == [0, 0]


def test_a_failed_job_leaves_a_partial_report(croupier, orders, tmp_path):
    query = f"SELECT sum(1 / (id - 5)) FROM parquet.`{orders}`"
    result = croupier(
        "sql", query, "--report", tmp_path / "page.html", "--metrics", tmp_path / "m.json", check=False
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "This report is partial" in (tmp_path / "page.html").read_text()
    assert json.loads((tmp_path / "m.json").read_text())["stages"][-1]["state"] == "failed"


@pytest.mark.parametrize("path", ["missing/page.html", "."])
def test_a_wrong_path_is_refused_before_the_work(croupier, orders, tmp_path, path):
    result = croupier("repartition", orders, "-o", "out", "--report", path, cwd=tmp_path, check=False)
    assert result.returncode == 1 and f"--report: {path}: cannot write" in result.stderr
    assert not (tmp_path / "out").exists()
