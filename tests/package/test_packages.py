"""The wheel, the jar and the install from git, each used from outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from test_s3 import Bucket, server  # noqa: F401

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
EVENTS = ROOT / "examples/events"
# What the manylinux_2_28 tag promises.
NEWEST_VERSIONS = {"GLIBC": (2, 28), "GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11), "GCC": (7, 0, 0)}
SYSTEM_LIBRARIES = r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so\.\d|ld-linux.*"


class Environment:
    """A new virtual environment, whose programs run in its own folder."""

    def __init__(self, folder, *requirements):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        self.run("pip", "install", "-q", *requirements)

    def run(self, program, *arguments, **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        command = [self.folder / "bin" / program, *arguments]
        result = subprocess.run(
            command, cwd=self.folder, env=inherited | variables, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()


@pytest.fixture(scope="module")
def wheel():
    subprocess.run([ROOT / "dev", "package"], check=True)
    [wheel] = (ROOT / "dist").glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def jar(wheel):
    [jar] = wheel.parent.glob("*.jar")
    return jar


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("wheel"), wheel)


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("git"), f"git+{ROOT.as_uri()}")


@pytest.fixture(scope="module")
def binaries(wheel, jar, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    for archive in [wheel, jar]:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(folder)
    found = [file for file in folder.rglob("*") if file.is_file() and file.read_bytes()[:4] == b"\x7fELF"]
    assert {"croupier", "libcroupier_spark", "_native"} < {file.name.split(".")[0] for file in found}
    return found


def output_of(*command):
    return subprocess.check_output(command, text=True)


def partitions(folder):
    return {file.name[:10]: pq.read_table(file).to_pylist() for file in folder.glob("part-*")}


@pytest.mark.parametrize("installed", ["from_wheel", "from_git"])
def test_the_main_job_runs_from_the_command_and_from_python(installed, request, croupier, tmp_path):
    environment = request.getfixturevalue(installed)
    layout = ["--by", "user_id", "-n", "4", "--sort-by", "ts"]
    croupier("repartition", EVENTS, "-o", tmp_path / "expected", *layout)
    expected = partitions(tmp_path / "expected")
    assert sum(map(len, expected.values())) == 2000

    environment.run("croupier", "repartition", EVENTS, "-o", tmp_path / "command", *layout)
    assert partitions(tmp_path / "command") == expected

    script = (
        "import croupier, sys; croupier.repartition(*sys.argv[1:], by='user_id', partitions=4, sort_by='ts')"
    )
    environment.run("python", "-c", script, EVENTS, tmp_path / "python")
    assert partitions(tmp_path / "python") == expected


def test_nothing_needs_more_than_an_old_system_has(binaries):
    for file in binaries:
        headers = output_of("readelf", "--dynamic", "--version-info", file)
        versions = re.findall(r"Name: ([A-Z]+)_([\d.]+)", headers)
        assert versions, file
        for library, version in versions:
            assert tuple(map(int, version.split("."))) <= NEWEST_VERSIONS[library], file
        for needed in re.findall(r"Shared library: \[(.*)\]", headers):
            assert re.fullmatch(SYSTEM_LIBRARIES, needed) or needed.startswith("libcroupier_"), file
        assert re.findall(r"Library r\w*path: \[(.*)\]", headers) in (["$ORIGIN"], ["$ORIGIN/bundle"]), file


def test_only_private_names_and_entry_points_are_exported(binaries):
    allowed = r"croupier_|PyInit_|Java_|JNI_|arrow_filesystem_get_registry$|\w+@"  # the last are the system's
    for file in binaries:
        names = output_of(
            "nm", "--dynamic", "--defined-only", "--extern-only", "--just-symbols", file
        ).split()
        assert [name for name in names if not re.match(allowed, name)] == [], file


def test_both_carry_the_licences_of_what_they_bundle(wheel, jar):
    for archive in [wheel, jar]:
        with zipfile.ZipFile(archive) as opened:
            credited = set(re.findall(r"/licenses/(\w+)/\w", "\n".join(opened.namelist())))
        assert {"arrow", "absl", "fmt", "hwy", "pcre2", "simdjson", "Snappy"} <= credited


def test_time_zones_need_no_database_on_the_system(from_wheel, tmp_path):
    query = "SELECT hour(timestamp '1990-07-01 12:00:00Z') AS a, hour(timestamp '2090-01-01 12:00:00Z') AS b"
    options = ["--time-zone", "Europe/Paris", "--format", "csv"]
    assert from_wheel.run("croupier", "sql", query, *options, TZDIR=str(tmp_path)) == "a,b\n14,13"


BESIDE_PYARROW = """
import importlib, os, sys
first, scope, source, output = sys.argv[1:]
sys.setdlopenflags(os.RTLD_NOW | getattr(os, scope))
importlib.import_module(first)
import croupier, pyarrow, pyarrow.fs, pyarrow.parquet
croupier.repartition(pyarrow.parquet.read_table(source), output, by="user_id", partitions=3)
print(pyarrow.table(croupier.sql(f"SELECT * FROM parquet.`{output}`")).num_rows)
"""


@pytest.mark.parametrize("version", ["17.0.0", "27.0.0"])
def test_any_pyarrow_shares_the_process(wheel, server, tmp_path, version):  # noqa: F811
    environment = Environment(tmp_path, wheel, f"pyarrow=={version}")
    for first in ["croupier", "pyarrow.parquet"]:
        for scope in ["RTLD_LOCAL", "RTLD_GLOBAL"]:
            output = Bucket(server.client).table
            assert environment.run("python", "-c", BESIDE_PYARROW, first, scope, EVENTS, output) == "2000"


WITH_THE_PLUGIN = """
import sys
import croupier.spark
spark = croupier.spark.attach().master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
counts = spark.read.parquet(sys.argv[1]).groupBy("user_id").count()
print(sum(row["count"] for row in counts.collect()))
print(counts._jdf.queryExecution().executedPlan().toString())
"""


def test_one_line_gives_pyspark_the_jar_and_a_query_runs_natively(from_wheel, jar, tmp_path):
    import py4j
    import pyspark

    assert Path(from_wheel.run("python", "-m", "croupier.spark")).read_bytes() == jar.read_bytes()
    for package in [py4j, pyspark]:  # too large to install again
        (tmp_path / package.__name__).symlink_to(package.__path__[0])
    variables = {
        "PYTHONPATH": str(tmp_path),
        "SPARK_HOME": pyspark.__path__[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    rows, plan = from_wheel.run("python", "-c", WITH_THE_PLUGIN, EVENTS, **variables).split("\n", 1)
    assert rows == "2000"
    assert re.search(r"Croupier\w*Aggregate", plan)
    assert re.search(r"Croupier\w*Scan", plan)
