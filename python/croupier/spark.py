"""Finds the Spark plugin's jar, and attaches it to a PySpark session.

`python -m croupier.spark` prints the jar's path, for `spark-submit --jars`.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

PLUGIN = "croupier.spark.CroupierPlugin"
_JAR = Path(__file__).parent / "bundle" / "croupier.jar"


def jar() -> str:
    """The path of the plugin's jar."""
    if not _JAR.is_file():
        raise FileNotFoundError(
            "this copy of Croupier was built without the Spark plugin; install the wheel of `./dev package`, "
            "or install from source with Maven and JDK 17 on the PATH"
        )
    return str(_JAR)


def attach(builder: SparkSession.Builder | None = None) -> SparkSession.Builder:
    """Adds the plugin to a session builder, after the jars and plugins that it already has.

    >>> spark = croupier.spark.attach(SparkSession.builder.master("local[*]")).getOrCreate()

    Spark fixes its class path when its JVM starts, so use this for the first session of a Python process.
    Under `spark-submit`, pass `jar()` in `--jars` too.
    """
    from pyspark.sql import SparkSession

    running = SparkSession.getActiveSession()
    if running and PLUGIN not in running.sparkContext.getConf().get("spark.plugins", ""):
        raise RuntimeError(
            "Spark is already running without Croupier; attach it before the first session starts"
        )
    builder = builder or SparkSession.builder
    for setting, ours in {"spark.jars": jar(), "spark.plugins": PLUGIN}.items():
        listed = [item.strip() for item in (builder._options.get(setting) or "").split(",")]
        builder = builder.config(setting, ",".join(dict.fromkeys(filter(None, [*listed, ours]))))
    return builder


if __name__ == "__main__":
    try:
        print(jar())
    except FileNotFoundError as error:
        sys.exit(f"croupier: {error}")
