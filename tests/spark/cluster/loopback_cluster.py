"""A real cluster of two executors on loopback, with the plugin, and jobs whose right rows DuckDB knows."""

import os
import socket
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pyspark
from query.conftest import Warehouse

from bench.spark_session import shuffle_bytes_written, start_spark
from tests.conftest import PLUGIN

SPARK = Path(pyspark.__file__).parent
HERE = Path(__file__).parent
SETTINGS = PLUGIN | {
    "spark.cores.max": 2,
    "spark.executor.memory": "1g",
    "spark.executorEnv.PYTHONPATH": HERE,
    "spark.scheduler.minRegisteredResourcesRatio": 1,
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "10min",
    "spark.locality.wait": 0,
    "spark.shuffle.readHostLocalDisk": "false",  # so that blocks really cross a socket
    "spark.shuffle.io.maxRetries": 0,
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "1m",
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "256k",
    "spark.sql.autoBroadcastJoinThreshold": -1,
    "spark.sql.files.maxPartitionBytes": "1m",
    "spark.sql.shuffle.partitions": 8,
}
# Each has several final tasks.
ROUND_ROBIN = "SELECT /*+ REPARTITION(5) */ k, n FROM (SELECT k, count(*) AS n FROM facts GROUP BY k) t"
SORTED = "SELECT id, s FROM facts ORDER BY s, id"
SKEWED_JOIN = "SELECT id, name FROM facts FULL JOIN dims ON hot = dk AND v < w"
SKEWED_WINDOW = """SELECT id, row_number() OVER w, lag(v) OVER w, sum(price) OVER w
                   FROM facts WINDOW w AS (PARTITION BY hot ORDER BY t, id)"""
QUERIES = [ROUND_ROBIN, SORTED, SKEWED_JOIN, SKEWED_WINDOW]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


class Cluster(ExitStack):
    """It changes the environment and starts a JVM, so it needs a process of its own."""

    def __init__(self, scratch):
        super().__init__()
        self.scratch = scratch
        # Workers write into Spark's home.
        home = scratch / "home"
        home.mkdir()
        for name in ["bin", "jars", "python"]:
            (home / name).symlink_to(SPARK / name)
        os.environ.update(
            JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            SPARK_HOME=str(home),
            SPARK_LOCAL_DIRS=str(scratch / "local"),
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_SCALA_VERSION="2.13",
        )
        self.warehouse = Warehouse(None, scratch)

    def launch(self, *command, **options):
        process = self.enter_context(subprocess.Popen(list(map(str, command)), **options))
        self.callback(process.kill)
        return process

    def compile_helpers(self):
        classes = self.scratch / "classes"
        subprocess.run(
            ["javac", "-proc:none", "-cp", SPARK / "jars/*", "-d", classes, *HERE.glob("*.java")], check=True
        )
        return classes

    def launch_two_hosts(self):
        """Returns the master's address. Spark never speculates on the host of the first attempt."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        master = f"spark://127.0.0.1:{port}"
        java = ["java", "-Dspark.master.rest.enabled=false", "-cp", SPARK / "jars/*"]
        self.launch(
            *java, "org.apache.spark.deploy.master.Master", "-h", "127.0.0.1", "-p", port, "--webui-port", 0
        )
        for host in ["127.0.0.1", "127.0.0.2"]:
            options = ["-h", host, "-c", 1, "-m", "1g", "--webui-port", 0]
            self.launch(*java, "org.apache.spark.deploy.worker.Worker", *options, master)
        wait_until(lambda: any(c.raddr and c.raddr.port == port for c in psutil.net_connections()))
        return master

    def start(self, settings=None, master="local-cluster[2,1,2048]"):
        self.spark = start_spark(
            self.scratch, {k: str(v) for k, v in (SETTINGS | (settings or {})).items()}, master
        )
        self.callback(self.spark.stop)
        self.context = self.spark._jsc.sc()
        for name, path in self.warehouse.tables.items():
            self.spark.read.parquet(str(path)).createOrReplaceTempView(name)
        return self.spark

    def check(self, query, rows):
        arrange = list if query == SORTED else Counter
        assert arrange(map(tuple, rows)) == arrange(self.warehouse.db.sql(query).fetchall()), query

    def run(self, query):
        frame = self.spark.sql(query)
        self.check(query, frame.collect())
        assert_native(frame)

    def run_interrupted(self, queries, interrupt):
        """Interrupts when each query has run one of its final tasks. Returns the bytes shuffled again."""
        frames = [self.spark.sql(query) for query in queries]
        streams = [frame.toLocalIterator() for frame in frames]
        firsts = [next(stream) for stream in streams]
        before = shuffle_bytes_written(self.spark)
        interrupt()
        for query, frame, first, stream in zip(queries, frames, firsts, streams, strict=True):
            self.check(query, [first, *stream])
            assert_native(frame)
        return shuffle_bytes_written(self.spark) - before

    def executors(self, active=True):
        self.context.listenerBus().waitUntilEmpty()
        found = self.context.statusStore().executorList(active)
        return [e for e in map(found.apply, range(found.size())) if e.id() != "driver"]

    def busiest_executor(self):
        return max(self.executors(), key=lambda executor: executor.totalShuffleWrite()).id()

    def process_of(self, executor_id):
        ours = psutil.Process().children(recursive=True)
        for process in ours:
            with suppress(psutil.NoSuchProcess):  # short-lived ones end while we look
                if f"--executor-id {executor_id} " in " ".join(process.cmdline()):
                    return process
        raise LookupError(f"executor {executor_id} has no process")

    def kill_an_executor(self):
        victim = self.busiest_executor()
        self.process_of(victim).kill()
        wait_until(lambda: victim not in [executor.id() for executor in self.executors()])


def assert_native(frame):
    plan = frame._jdf.queryExecution().executedPlan().executedPlan().toString()
    assert "CroupierExchange" in plan and "- Exchange " not in plan, plan
