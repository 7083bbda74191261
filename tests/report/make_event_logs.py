"""Runs jobs with a known cause on the installed PySpark, and keeps their event logs in logs/VERSION.

Run it as `./dev event-logs [JOB...]`. Beside each log goes what Spark's own status store says of its stages.
Nothing about the machine is kept.
"""

import getpass
import json
import os
import re
import socket
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa

from bench.mistuned_jobs import (
    MISTUNED,
    NO_ADAPTATION,
    NO_BROADCAST,
    PARTITIONS,
    SparkJob,
    customers,
    drain,
    logged_session,
    orders,
    running_totals,
    skewed_join,
)

LOGS = Path(__file__).resolve().parent / "logs"
ROWS = 2_000_000
CODECS = ["zstd", "lz4", "snappy"]
MARKUP = "</pre></script><img src=x onerror=\"document.title='taken'\">"
SECRETS = {
    "spark.hadoop.fs.s3a.secret.key": "made-up-s3-secret",
    "spark.hadoop.fs.s3a.access.key": "MADEUPACCESSKEY",
    "spark.my.url": "jdbc:postgresql://db/shop?user=app&password=made-up-db-password",
    "spark.my.plain": "made-up-unlabelled-value",
    # Spark would hide the first two itself.
    "spark.redaction.regex": "nothing-at-all",
}


def folder(spark, name):
    return f"{spark.conf.get('spark.sql.warehouse.dir')}/{name}"


def healthy(spark, rows):
    orders(spark, rows // 4, 1000).write.parquet(folder(spark, "orders"))
    joined = spark.read.parquet(folder(spark, "orders")).join(customers(spark, 1000), "customer_id")
    joined.groupBy("name").sum("amount").orderBy("name").write.parquet(folder(spark, "totals"))


def even_join(spark, rows):
    drain(orders(spark, rows // 4, rows // 4).join(customers(spark, rows // 4), "customer_id"))


def rdd_groups(spark, rows):
    pairs = spark.sparkContext.range(0, rows // 2, 1, 4).map(lambda n: (7 if n % 10 else n, hash(str(n))))
    pairs.partitionBy(8).map(lambda pair: len(str(pair))).sum()


def uneven_union(spark, rows):
    large = orders(spark, rows // 2, rows).repartition(4, "customer_id")
    drain(large.union(orders(spark, rows // 100, rows).repartition(12, "id")).selectExpr("md5(string(id))"))


def skewed_lists(spark, rows):
    lists = orders(spark, rows // 2, rows // 200, 85).groupBy("customer_id").agg({"amount": "collect_list"})
    drain(lists.toDF("customer_id", "amounts").selectExpr("md5(string(sort_array(amounts)))"))


def skewed_write(spark, rows):
    by_key = orders(spark, rows, rows // 20, 85).repartition("customer_id")
    by_key.write.json(folder(spark, "orders"))


def straggler(spark, rows):
    pause = "if(id = 70001, java_method('java.lang.Thread', 'sleep', 15000L), '')"
    drain(orders(spark, rows // 4, rows).repartition(16, "customer_id").selectExpr(pause))


def retried(spark, rows):
    def fail_once(numbers):
        from pyspark import TaskContext

        if TaskContext.get().partitionId() == 1 and TaskContext.get().attemptNumber() == 0:
            raise RuntimeError("on purpose")
        return ((n % 100, 1) for n in numbers)

    spark.sparkContext.range(0, rows // 100, 1, 4).mapPartitions(fail_once).reduceByKey(max, 4).count()


def small_files(spark, rows):
    by_day = orders(spark, rows // 100, 1000).selectExpr("*", "id % 30 AS day")
    by_day.write.partitionBy("day").parquet(folder(spark, "orders"))
    drain(spark.read.parquet(folder(spark, "orders")))


def repeated_shuffle(spark, rows):
    orders(spark, rows // 2, rows // 20).write.saveAsTable("orders")
    for function in ["sum", "min", "max"]:
        drain(spark.sql(f"SELECT {function}(amount) OVER (PARTITION BY customer_id) FROM orders"))


def second_shuffle(spark, rows):
    fine = "max(id) OVER (PARTITION BY customer_id, amount) AS last"
    first = orders(spark, rows // 2, rows // 20).selectExpr("*", fine)
    drain(first.selectExpr("sum(last) OVER (PARTITION BY customer_id)"))


def garbage(spark, rows):
    texts = orders(spark, 2 * rows, 8).selectExpr("customer_id", "string(amount) AS text")
    drain(texts.groupBy("customer_id").agg({"text": "collect_set"}))


def idle(spark, rows):
    spark.range(rows).count()
    time.sleep(45)
    spark.range(rows).count()


def hostile_text(spark, rows):
    spark.sparkContext.setJobDescription(f"{MARKUP} with {SECRETS['spark.hadoop.fs.s3a.secret.key']}")
    named = orders(spark, rows // 2, rows // 20, 85).withColumnRenamed("customer_id", MARKUP)
    named = named.where(f"string(id) != '{SECRETS['spark.my.url']}'")
    drain(named.selectExpr(f"md5(string(sum(amount) OVER (PARTITION BY `{MARKUP}` ORDER BY id)))"))


SPLITS_SKEW = {
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "2m",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "2m",
}
SMALL_EXECUTORS = {
    "spark.master": "local-cluster[2,1,512]",
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": "-Xmn4m",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
}
JOBS = [
    SparkJob("healthy", None, healthy),
    SparkJob("even_join", None, even_join, {**NO_ADAPTATION, **NO_BROADCAST, PARTITIONS: "8"}),
    SparkJob("split_join", None, skewed_join, {**NO_BROADCAST, **SPLITS_SKEW}),
    SparkJob("retried", None, retried, {"spark.master": "local[2,2]"}),
    SparkJob("uneven_union", None, uneven_union),
    *MISTUNED,
    SparkJob("skew_under_threshold", "skew", skewed_join, NO_BROADCAST),
    SparkJob(
        "skewed_full_join", "skew", lambda spark, rows: skewed_join(spark, rows // 2, "full"), SPLITS_SKEW
    ),
    SparkJob("skewed_window", "skew", lambda spark, rows: running_totals(spark, rows // 2, 85)),
    SparkJob("skewed_lists", "skew", skewed_lists, {PARTITIONS: "16"}),
    SparkJob("skewed_write", "skew", skewed_write),
    SparkJob("skewed_rdd", "skew", rdd_groups),
    SparkJob("hostile_text", "skew", hostile_text, SECRETS),
    SparkJob("straggler", "straggler", straggler),
    SparkJob("small_files", "small_files", small_files),
    SparkJob("repeated_shuffle", "avoidable_shuffle", repeated_shuffle),
    SparkJob("second_shuffle", "avoidable_shuffle", second_shuffle),
    SparkJob("idle", "idle_cores", idle),
    SparkJob("garbage", "gc_pressure", garbage, SMALL_EXECUTORS),
]


def sparks_own_totals(spark):
    """What Spark's UI would show for each stage attempt that ran."""
    context, jvm = spark.sparkContext._jsc.sc(), spark.sparkContext._jvm
    context.listenerBus().waitUntilEmpty()
    no_quantiles = spark.sparkContext._gateway.new_array(jvm.double, 0)
    found = context.statusStore().stageList(None, False, False, no_quantiles, jvm.java.util.ArrayList())
    stages = [found.apply(index) for index in range(found.size())]
    totals = [
        {
            "id": stage.stageId(),
            "attempt": stage.attemptId(),
            "tasks": stage.numCompleteTasks(),
            "failed_tasks": stage.numFailedTasks(),
            "input_bytes": stage.inputBytes(),
            "shuffle_read_bytes": stage.shuffleReadBytes(),
            "shuffle_write_bytes": stage.shuffleWriteBytes(),
            "spill_bytes": stage.diskBytesSpilled(),
        }
        for stage in stages
        if stage.status().toString() != "SKIPPED"
    ]
    return sorted(totals, key=lambda stage: (stage["id"], stage["attempt"]))


def scrubbed(log, scratch):
    import pyspark

    lines = log.splitlines(keepends=True)
    for index, line in enumerate(lines):
        if line.startswith('{"Event":"SparkListenerEnvironmentUpdate"'):
            event = json.loads(line)
            kept = {
                key: value if key in ("Event", "Spark Properties") else {} for key, value in event.items()
            }
            lines[index] = json.dumps(kept, separators=(",", ":")) + "\n"
    text = "".join(lines)
    for local, neutral in [
        (scratch, "/data"),
        (Path(pyspark.__file__).parent, "/opt/spark"),
        (LOGS.parents[2], "/jobs"),
        (sys.prefix, "/opt/python"),
        (sys.base_prefix, "/opt/python"),
        (f'"{getpass.getuser()}"', '"spark"'),
    ]:
        text = text.replace(str(local), neutral)
    return re.sub(rf"\b{re.escape(socket.gethostname())}\b", "localhost", text).encode()


def write_as_spark(text, codec, path):
    """Through Spark's own codec, with a flush now and then as its log writer makes."""
    from pyspark import SparkContext

    jvm = SparkContext._jvm
    codecs = getattr(getattr(jvm.org.apache.spark.io, "CompressionCodec$"), "MODULE$")
    file = jvm.java.io.FileOutputStream(str(path))
    stream = codecs.createCodec(jvm.org.apache.spark.SparkConf(), codec).compressedContinuousOutputStream(
        file
    )
    for line in text.splitlines(keepends=True):
        stream.write(line)
        if b"SparkListenerJobEnd" in line:
            stream.flush()
    stream.close()


def main(names):
    import pyspark

    # Executors of a local cluster are started from these.
    scala = "2.12" if pyspark.__version__ < "4" else "2.13"
    os.environ.update(SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_SCALA_VERSION=scala)
    target = LOGS / ".".join(pyspark.__version__.split(".")[:2])
    target.mkdir(parents=True, exist_ok=True)
    plain = {"spark.eventLog.compress": "false", "spark.eventLog.rolling.enabled": "false"}
    # Spark shortens paths in plans, and a shortened one could not be replaced.
    plain["spark.sql.maxMetadataStringLength"] = "1000"
    with tempfile.TemporaryDirectory() as scratch:
        for job in JOBS:
            if names and job.name not in names:
                continue
            with logged_session(job.name, {**plain, **job.settings}, Path(scratch, job.name)) as spark:
                job.run(spark, ROWS)
                totals = sparks_own_totals(spark)
            [log] = Path(scratch, job.name, "events").glob("[!.]*")
            text = scrubbed(log.read_text(), scratch)
            (target / f"{job.name}.zstd").write_bytes(pa.Codec("zstd", 19).compress(text, asbytes=True))
            (target / f"{job.name}.json").write_text(json.dumps(totals) + "\n")
            for codec in CODECS if job.name == "even_join" else []:
                write_as_spark(text, codec, target / f"{job.name}.{codec}")
            print(job.name, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
