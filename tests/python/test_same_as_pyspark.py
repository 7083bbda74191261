"""Runs the scripts in scripts/ on PySpark, and on Croupier with nothing changed but their imports."""

import functools
import inspect
from pathlib import Path

import pytest

import croupier

SCRIPTS = Path(__file__).parent / "scripts"


@functools.cache
def load(script, package):
    names = {}
    exec(compile(script.read_text().replace("from pyspark.sql", f"from {package}"), script, "exec"), names)
    return names


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    builder = croupier.Session.builder.master("local[2]").config("spark.sql.shuffle.partitions", 4)
    builder = builder.config("spark.sql.session.timeZone", "UTC")
    with builder.config("spark.sql.warehouse.dir", tmp_path_factory.mktemp("warehouse")).create() as made:
        yield made


CASES = [
    pytest.param(script, name, id=name.removeprefix("case_"))
    for script in sorted(SCRIPTS.glob("*.py"))
    for name in load(script, "croupier")
    if name.startswith("case_")
]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("script", "name"), CASES)
def test_same_answers(script, name, session, spark, tmp_path):
    def run(package, engine):
        case = load(script, package)[name]
        return case(*[engine, tmp_path / package][: len(inspect.signature(case).parameters)])

    assert run("croupier", session) == run("pyspark.sql", spark)
