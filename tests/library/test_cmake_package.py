"""The C++ library, as a project outside the tree uses it."""

import re
import shutil
import subprocess
from pathlib import Path

import pyarrow.parquet as pq

ROOT = Path(__file__).resolve().parents[2]


def run(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_example_builds_and_runs_against_a_moved_installation(tmp_path):
    run("cmake", "--install", ROOT / "build", "--component", "sdk", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    project = shutil.copytree(ROOT / "examples/cpp", tmp_path / "project")
    flags = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"
    run(
        "cmake", "-S", project, "-B", project / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", flags
    )
    run("cmake", "--build", project / "build")

    assert "shard 3: 25000 rows" in run(project / "build/shard", tmp_path / "totals")
    totals = {row["customer"]: row["total"] for row in pq.read_table(tmp_path / "totals").to_pylist()}
    assert totals == {c: sum(n % 7 for n in range(c, 100_000, 400)) for c in range(300, 400)}

    loaded = re.findall(r"=> (\S*(?:arrow|parquet|croupier)\S*)", run("ldd", project / "build/shard"))
    assert loaded
    assert all(Path(library).is_relative_to(prefix) for library in loaded)
    # Nothing that another Arrow defines can be taken for ours.
    assert " _ZN5arrow" not in run("nm", "--dynamic", *loaded)
    shutil.rmtree(prefix)
