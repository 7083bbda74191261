"""Attaching the plugin to a PySpark builder. test_packages.py starts Spark with it."""

from types import SimpleNamespace

import pytest
from pyspark.sql import SparkSession

from croupier import spark as plugin


@pytest.fixture
def jar(tmp_path, monkeypatch):
    monkeypatch.setattr(plugin, "_JAR", tmp_path / "croupier.jar")
    monkeypatch.setattr(SparkSession, "getActiveSession", lambda: None)
    plugin._JAR.touch()
    return plugin._JAR


def test_the_users_jars_and_plugins_stay_and_ours_are_added_once(jar):
    builder = SparkSession.builder.config("spark.jars", "a.jar, b.jar").config(
        "spark.plugins", "their.Plugin"
    )
    assert plugin.attach(plugin.attach(builder))._options == {
        "spark.jars": f"a.jar,b.jar,{jar}",
        "spark.plugins": "their.Plugin,croupier.spark.CroupierPlugin",
    }


def test_a_build_without_the_jar_says_how_to_get_it(jar):
    jar.unlink()
    with pytest.raises(FileNotFoundError, match="Maven"):
        plugin.attach()


def test_a_running_session_is_not_silently_left_without_the_plugin(jar, monkeypatch):
    running = SimpleNamespace(sparkContext=SimpleNamespace(getConf=dict))
    monkeypatch.setattr(SparkSession, "getActiveSession", lambda: running)
    with pytest.raises(RuntimeError, match="already running"):
        plugin.attach()
