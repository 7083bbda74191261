"""Fixtures for the tests that drive the built command, with real Spark as the oracle."""

import os
import subprocess
from pathlib import Path

import pytest

from bench.spark_session import start_spark

ROOT = Path(__file__).resolve().parent.parent
JAR = Path(os.environ.get("CROUPIER_JAR", ROOT / "build" / "croupier.jar"))
PLUGIN = {"spark.jars": str(JAR), "spark.plugins": "croupier.spark.CroupierPlugin"}


class Croupier:
    """Runs the command. Unless `check` is false, it must succeed."""

    path = Path(os.environ.get("CROUPIER", ROOT / "build" / "croupier"))

    def __call__(self, *arguments, check=True, **options):
        command = [str(self.path), *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert result.returncode >= 0, f"{command} died of signal {-result.returncode}: {result.stderr}"
        assert not check or result.returncode == 0, f"{command} failed: {result.stderr}"
        return result


@pytest.fixture(scope="session")
def croupier():
    return Croupier()


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Stock Spark. A process has one JVM, so the plugin is loaded too, for the tests that switch it on."""
    settings = {
        "spark.driver.memory": "4g",
        # Short queries spend more on the optimizing compiler than it gives back.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
        "spark.sql.shuffle.partitions": "4",
    }
    if JAR.exists():
        settings |= {**PLUGIN, "spark.croupier.enabled": "false"}
    session = start_spark(tmp_path_factory.mktemp("spark"), settings)
    yield session
    session.stop()
