"""Runs jobs that log under the folder given: in every codec, or with the plugin if its jar is given too.

They need a JVM of their own.
"""

import json
import shutil
import sys
from pathlib import Path

from make_event_logs import CODECS, folder, sparks_own_totals

from bench.mistuned_jobs import (
    NO_ADAPTATION,
    NO_BROADCAST,
    PARTITIONS,
    customers,
    drain,
    logged_session,
    orders,
    totals,
)


def run(place, settings, job):
    quick_start = {"spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
    with logged_session(place.name, {**quick_start, **settings}, place) as spark:
        job(spark)
        (place / "totals.json").write_text(json.dumps(sparks_own_totals(spark)))
        shutil.copytree(place / "events", place / "running")


def skewed_lookup(spark):
    orders(spark, 2_000_000, 10_000, 85).write.parquet(folder(spark, "orders"))
    joined = spark.read.parquet(folder(spark, "orders")).join(customers(spark, 10_000), "customer_id")
    drain(joined.selectExpr("sha2(concat(name, amount), 512)"))


if __name__ == "__main__":
    root, *jar = sys.argv[1:]
    if jar:
        plugin = {**NO_BROADCAST, "spark.jars": jar[0], "spark.plugins": "croupier.spark.CroupierPlugin"}
        plugin["spark.croupier.convertRows"] = "always"
        run(Path(root, "static"), {**plugin, **NO_ADAPTATION, PARTITIONS: "16"}, skewed_lookup)
        run(Path(root, "adaptive"), plugin, skewed_lookup)
    for index, codec in enumerate([] if jar else [*CODECS, "none"]):
        log = {
            "spark.eventLog.compression.codec": codec,
            "spark.eventLog.rolling.enabled": str(index % 2 == 0),
        }
        run(
            Path(root, codec), {**NO_ADAPTATION, PARTITIONS: "4", **log}, lambda spark: totals(spark, 100_000)
        )
