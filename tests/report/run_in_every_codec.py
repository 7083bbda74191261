"""Runs a job in each of Spark's codecs, under the folder given. It needs a JVM of its own."""

import json
import shutil
import sys
from pathlib import Path

from make_event_logs import CODECS, sparks_own_totals

from bench.mistuned_jobs import NO_ADAPTATION, PARTITIONS, logged_session, totals

if __name__ == "__main__":
    for index, codec in enumerate([*CODECS, "none"]):
        folder = Path(sys.argv[1], codec)
        settings = {
            **NO_ADAPTATION,
            PARTITIONS: "4",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.eventLog.compression.codec": codec,
            "spark.eventLog.rolling.enabled": str(index % 2 == 0),
        }
        with logged_session(codec, settings, folder) as spark:
            totals(spark, 100_000)
            (folder / "totals.json").write_text(json.dumps(sparks_own_totals(spark)))
            shutil.copytree(folder / "events", folder / "running")
