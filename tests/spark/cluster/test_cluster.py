"""The plugin on a cluster of several processes, where executors die, tasks run twice and blocks travel."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import inside_executors
import pytest
from loopback_cluster import QUERIES, ROUND_ROBIN, SKEWED_JOIN, SPARK, Cluster, assert_native, wait_until
from pyspark.sql import functions

from bench.spark_session import in_own_process, last_plan

SECRET = "Xq7-top-secret-Zj9"


def on_cluster(scenario, scratch, *arguments):
    with Cluster(scratch) as cluster:
        scenario(cluster, *arguments)


def with_trap(cluster, trap, row):
    """The facts, where reading one row calls `trap`. The shuffles above it are the engine's."""
    cluster.spark.conf.set("spark.croupier.convertRows", "always")
    marker = str(cluster.scratch / f"trap-{row}")
    spring = functions.udf(lambda value: trap(marker, value) if value == row else value, "long")
    return cluster.spark.table("facts").withColumn("id", spring("id"))


def executor_dies_between_reads(cluster, queries):
    cluster.start()
    assert cluster.run_interrupted(queries, cluster.kill_an_executor) > 0


def executor_dies_while_writing_blocks(cluster):
    cluster.start()
    frame = (
        with_trap(cluster, inside_executors.kill_executor_once, 150_000)
        .repartition(7)
        .groupBy("hot")
        .sum("id")
    )
    cluster.check("SELECT hot, sum(id) FROM facts GROUP BY hot", frame.collect())
    assert_native(frame)
    assert sum(executor.failedTasks() for executor in cluster.executors(active=False)) > 0


def speculation(cluster):
    eager = {
        "": "true",
        ".quantile": 0.3,
        ".multiplier": 0.1,
        ".minTaskRuntime": "1ms",
        ".efficiency.enabled": "false",
    }
    spark = cluster.start(
        {f"spark.speculation{key}": value for key, value in eager.items()}, cluster.launch_two_hosts()
    )
    for query in QUERIES:
        cluster.run(query)
    for row, shuffles in [(150_000, True), (150_001, False)]:
        frame = with_trap(cluster, inside_executors.lag_until_overtaken, row).select("id", "s")
        out = cluster.scratch / f"out-{row}"
        (frame.repartition(5) if shuffles else frame).write.parquet(str(out))
        assert "CroupierWriteFiles" in last_plan(spark)
        assert (cluster.scratch / f"trap-{row}").exists()
        cluster.check(
            "SELECT id, s FROM facts", cluster.warehouse.db.sql(f"FROM '{out}/*.parquet'").fetchall()
        )


def encryption(cluster, encrypts):
    spark = cluster.start(
        {
            "spark.io.encryption.enabled": encrypts,
            "spark.memory.offHeap.size": "16m",
            "spark.shuffle.compress": "false",
            "spark.shuffle.spill.compress": "false",
        }
    )
    for query in QUERIES if encrypts else []:
        cluster.run(query)
    local = cluster.scratch / "local"
    secrets = spark.table("facts").selectExpr("id", f"concat(s, id, '{SECRET}', repeat(s, 20)) AS secret")
    ordered = secrets.repartition(1).sortWithinPartitions("secret")
    spills = ordered.rdd.mapPartitions(
        partial(inside_executors.search_spill_files, str(local), SECRET.encode())
    ).collect()
    assert_native(ordered)
    assert sum(size for size, _ in spills) > 1 << 20
    assert any(shows for _, shows in spills) != encrypts
    assert any(SECRET.encode() in path.read_bytes() for path in local.rglob("shuffle_*.data")) != encrypts
    assert ordered.toArrow()["secret"].to_pylist() == sorted(secrets.toArrow()["secret"].to_pylist())


def external_service(cluster):
    command = ["java", "-cp", f"{cluster.compile_helpers()}:{SPARK}/jars/*", "LoopbackShuffleService"]
    service = cluster.launch(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    port = int(service.stdout.readline())
    cluster.start({"spark.shuffle.service.enabled": "true", "spark.shuffle.service.port": port})
    assert cluster.run_interrupted(QUERIES, cluster.kill_an_executor) == 0  # the service still has its blocks


def custom_manager(cluster):
    classes = cluster.compile_helpers()
    paths = {f"spark.{side}.extraClassPath": classes for side in ["driver", "executor"]}
    spark = cluster.start(paths | {"spark.shuffle.manager": "CountingShuffleManager"})
    for query in QUERIES:
        before = spark._jvm.CountingShuffleManager.SHUFFLES
        cluster.run(query)
        assert before < spark._jvm.CountingShuffleManager.SHUFFLES


def decommissioning(cluster):
    switches = ["decommission", "storage.decommission", "storage.decommission.shuffleBlocks"]
    jvm = cluster.start({f"spark.{switch}.enabled": "true" for switch in switches})._jvm

    def decommission():
        leaving = cluster.busiest_executor()
        reason = jvm.org.apache.spark.scheduler.ExecutorDecommissionInfo("a test", jvm.scala.Option.empty())
        cluster.context.schedulerBackend().decommissionExecutor(leaving, reason, False, False)
        wait_until(lambda: leaving not in [executor.id() for executor in cluster.executors()])

    assert cluster.run_interrupted(QUERIES, decommission) == 0  # its blocks have moved


def cancellation(cluster):
    spark = cluster.start()
    # It would take hours, and gives nothing back to the JVM until its end.
    endless = spark.sql("""SELECT /*+ BROADCAST(b, c) */ sum(a.v + b.w + c.w)
                           FROM facts a JOIN dims b ON a.v <> b.w JOIN dims c ON b.w <> c.w""")
    processes = [cluster.process_of(executor.id()) for executor in cluster.executors()]

    def processor_seconds():
        return sum(process.cpu_times().user for process in processes)

    cluster.run(ROUND_ROBIN)
    with ThreadPoolExecutor() as threads:
        began = processor_seconds()
        job = threads.submit(endless.collect)
        wait_until(lambda: processor_seconds() > began + 6)
        spark.sparkContext.cancelAllJobs()
        cancelled = processor_seconds()
        assert "cancel" in str(job.exception())
    wait_until(lambda: not any(executor.activeTasks() for executor in cluster.executors()))
    assert processor_seconds() < cancelled + 2
    assert "CroupierBroadcastNestedLoopJoin" in last_plan(spark)
    cluster.run(ROUND_ROBIN)
    assert all(process.is_running() for process in processes)


def test_an_executor_dies_in_mid_shuffle(tmp_path):
    in_own_process(on_cluster, executor_dies_between_reads, tmp_path, [ROUND_ROBIN, SKEWED_JOIN])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "arguments"),
    [
        (executor_dies_between_reads, [QUERIES]),
        (executor_dies_while_writing_blocks, []),
        (speculation, []),
        (encryption, [True]),
        pytest.param(encryption, [False], id="plaintext_is_found_without_encryption"),
        (external_service, []),
        (custom_manager, []),
        (decommissioning, []),
        (cancellation, []),
    ],
)
def test_the_rows_are_right(tmp_path, scenario, arguments):
    in_own_process(on_cluster, scenario, tmp_path, *arguments)
