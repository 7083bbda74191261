"""The plugin as a citizen of Spark: start-up, memory, metrics and damaged shuffle files."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pyspark
import pytest
from plugin_support import NO_BROADCAST, same_answers

from tests.conftest import JAR

SMALL_JOB = """
frame = spark.range(1000).selectExpr("id % 7 k").orderBy("k")
result = {"sum": sum(row.k for row in frame.collect()), "plan": frame._jdf.queryExecution().toString()}
"""
SPILLING_JOB = """
def memory_mib(field):
    status = open(f"/proc/{spark._jvm.ProcessHandle.current().pid()}/status").read()
    return int(status.split(field + ":")[1].split()[0]) >> 10

def sorted_copy(rows):
    texts = spark.range(0, rows, 1, 2).selectExpr("id", "concat(repeat('x', 100), hash(id)) text")
    texts.repartition(2, "id").sortWithinPartitions("text").write.mode("overwrite").parquet("out")

sorted_copy(1000)
before = memory_mib("VmRSS")
sorted_copy(5_000_000)
result = {"growth": memory_mib("VmHWM") - before}
result["ids"] = spark.read.parquet("out").selectExpr("count(*)", "sum(id)").first()
"""
DAMAGING_JOB = """
from pathlib import Path

result = []
for place in (2, 40):  # in a block's header, and in its body
    ordered = spark.range(0, 30000, 1, 3).selectExpr("hash(id) h").orderBy("h")
    expected = ordered.collect()
    newest = max(Path("local").rglob("shuffle_*.data"), key=lambda file: int(file.name.split("_")[1]))
    damaged = bytearray(newest.read_bytes())
    damaged[place] ^= 0x10
    newest.write_bytes(damaged)
    result.append(ordered.collect() == expected)
"""


def submit(folder, job, *conf, jar=JAR, home=Path(pyspark.__file__).parent):
    """Returns the job's `result` and its log."""
    start = "import json; from pyspark.sql import SparkSession; spark = SparkSession.builder.getOrCreate()"
    (folder / "job.py").write_text(
        f"{start}\n{job}\njson.dump(result, open('result.json', 'w')); spark.stop()"
    )
    command = [
        home / "bin" / "spark-submit",
        "--master",
        "local[2]",
        "--driver-memory",
        "600m",
        "--jars",
        jar,
    ]
    for setting in ["spark.plugins=croupier.spark.CroupierPlugin", "spark.ui.enabled=false", *conf]:
        command += ["--conf", setting]
    environment = {"SPARK_HOME": str(home), "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    run = subprocess.run(
        [*command, "job.py"],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr[-4000:]
    return json.loads((folder / "result.json").read_text()), run.stdout + run.stderr


def assert_ran_as_stock(result, log, cause):
    assert result["sum"] == sum(id % 7 for id in range(1000))
    assert "Croupier" not in result["plan"]
    (line,) = [line for line in log.splitlines() if "Croupier is off" in line]
    assert cause in line


def test_a_jar_for_another_platform_leaves_spark_as_it_is(tmp_path):
    with zipfile.ZipFile(JAR) as whole, zipfile.ZipFile(tmp_path / "foreign.jar", "w") as foreign:
        for name in whole.namelist():
            foreign.writestr(name.replace("native/linux-", "native/other-"), whole.read(name))
    assert_ran_as_stock(*submit(tmp_path, SMALL_JOB, jar=tmp_path / "foreign.jar"), "no engine for linux-")


@pytest.mark.slow
def test_another_version_of_spark_runs_as_stock(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--target", tmp_path / "old", "pyspark==3.5.7"],
        check=True,
    )
    assert_ran_as_stock(*submit(tmp_path, SMALL_JOB, home=tmp_path / "old" / "pyspark"), "this is 3.5.7")


def test_memory_is_bounded_and_the_event_log_has_the_metrics(tmp_path):
    log_settings = ["enabled=true", f"dir={tmp_path}", "compress=false", "rolling.enabled=false"]
    whole_heap = "spark.driver.extraJavaOptions=-Xms600m -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1"
    conf = ["spark.memory.offHeap.size=128m", whole_heap, *(f"spark.eventLog.{s}" for s in log_settings)]
    result, _ = submit(tmp_path, SPILLING_JOB, *conf)
    assert result["ids"] == [5_000_000, sum(range(5_000_000))]
    assert result["growth"] < 128 + 48  # of 600 MB of rows; the JVM's own code and stacks grow too

    (log,) = tmp_path.glob("local-*")
    assert "CroupierSort" in log.read_text()
    tasks = [
        e["Task Metrics"]
        for e in map(json.loads, log.read_text().splitlines())
        if e["Event"] == "SparkListenerTaskEnd"
    ]
    spilled = [task for task in tasks if task["Disk Bytes Spilled"] > 0]
    assert sum(task["Shuffle Read Metrics"]["Total Records Read"] for task in spilled) == 5_000_000
    assert all(0 < task["Peak Execution Memory"] <= 64 << 20 for task in spilled)
    written = [task["Shuffle Write Metrics"] for task in tasks]
    assert (
        sum(w["Shuffle Records Written"] for w in written if w["Shuffle Records Written"] > 1000) == 5_000_000
    )
    assert sum(w["Shuffle Bytes Written"] for w in written) == sum(
        task["Shuffle Read Metrics"]["Local Bytes Read"] for task in tasks
    )


@pytest.mark.parametrize("partitions", [4, 300])
def test_the_shuffle_managers_own_writers(spark, partitions):
    conf = NO_BROADCAST | {
        "spark.croupier.directShuffle": "false",
        "spark.sql.shuffle.partitions": str(partitions),
    }
    query = "SELECT a.id, b.id FROM RANGE(5000) a JOIN RANGE(0, 9000, 2) b ON a.id * 3 = b.id"
    same_answers(spark, query, ["Exchange", "SortMergeJoin"], conf)


# It has a process of its own, because a fetch failure makes a local session forget its block manager.
def test_a_damaged_shuffle_file_is_made_again(tmp_path):
    result, log = submit(tmp_path, DAMAGING_JOB, f"spark.local.dir={tmp_path / 'local'}")
    assert result == [True, True]
    assert "damaged or cut short" in log
    assert "its checksum is wrong" in log


def test_a_query_that_stops_early_gives_its_memory_back(plugin):
    assert len(plugin.range(300_000).selectExpr("-id n").orderBy("n").rdd.take(3)) == 3
    assert plugin._jvm.org.apache.spark.SparkEnv.get().memoryManager().offHeapExecutionMemoryUsed() == 0
