"""What the person at the terminal sees."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from layout.layout_tables import events, read_in_name_order, write_parts


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    table = events(1000).append_column(
        "pairs", pa.array([[("a", 1)]] * 1000, pa.map_(pa.string(), pa.int8()))
    )
    return write_parts(table, tmp_path_factory.mktemp("small") / "in")


@pytest.mark.parametrize(
    ("options", "status", "named"),
    [
        (["--by", "nope"], 1, "nope"),
        (["--sort-by", "pairs"], 1, "pairs"),
        (["--partition-by", "pairs"], 1, "pairs"),
        (["--by", "id,"], 2, "--by"),
        (["--by", ""], 2, "--by"),
        (["--by", "id", "--range-by", "id"], 2, "--range-by"),
        (["--bucket-by", "id"], 2, "--buckets"),
        (["--bucket-by", "day", "--buckets", 2, "--partition-by", "day"], 2, "day"),
        (["-n", 0], 2, "--partitions"),
        (["-n", 100_001], 2, "100,000"),
        (["--memory", "10m"], 2, "256m"),
        (["--memory", "lots"], 2, "--memory"),
        (["--target-file-size", "0"], 2, "--target-file-size"),
        (["--time-zone", "Mars/Olympus"], 2, "Mars/Olympus"),
        (["--mode", "replace"], 2, "overwrite-partitions"),
        (["--compression", "rar"], 2, "zstd"),
        (["--conf", "nothing"], 2, "KEY=VALUE"),
        (["--metrics", "/no/such/folder/m.json"], 1, "/no/such/folder"),
        (["--frobnicate"], 2, "--frobnicate"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(croupier, source, tmp_path, options, status, named):
    result = croupier("repartition", source, "-o", tmp_path / "out", *options, check=False)
    assert result.returncode == status
    assert named in result.stderr
    assert result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_damage_anywhere_in_a_file_never_crashes(croupier, tmp_path):
    pq.write_table(events(300), tmp_path / "good.parquet", compression="none")
    good = (tmp_path / "good.parquet").read_bytes()
    failures = 0
    for at in range(4, len(good), len(good) // 120):
        (tmp_path / "bad.parquet").write_bytes(good[:at] + b"\xff\x7f\xff" + good[at + 3 :])
        result = croupier(
            "repartition", tmp_path / "bad.parquet", "-o", tmp_path / f"out{at}", "-n", 2, check=False
        )
        if result.returncode != 0:
            failures += 1
            assert "bad.parquet" in result.stderr
            assert not (tmp_path / f"out{at}").exists()
    assert failures > 5


def test_too_many_directories_are_refused(croupier, tmp_path):
    source = write_parts(events(300_000), tmp_path / "in")
    result = croupier("repartition", source, "-o", tmp_path / "out", "--partition-by", "id", check=False)
    assert result.returncode == 1
    assert "262,144" in result.stderr
    assert os.listdir(tmp_path) == ["in"]


def test_a_dry_run_shows_the_plan_and_writes_nothing(croupier, source, tmp_path):
    plan = croupier(
        "repartition",
        source,
        "-o",
        tmp_path / "out",
        "--partition-by",
        "DAY",
        "--sort-by",
        "id desc",
        "--dry-run",
    ).stdout
    for step in ["read 1,000 rows", "a directory for each day", "sort each by id DESC", "128.0 MiB"]:
        assert step in plan
    assert not list(tmp_path.iterdir())


def test_summary_and_metrics(croupier, source, tmp_path):
    result = croupier(
        "repartition", source, "-o", tmp_path / "out", "-n", 4, "--metrics", tmp_path / "m.json"
    )
    assert result.stdout == ""
    for part in ["1,000 rows in 4 files", "median", "Shuffled", "spilled 0 B", "peak memory", "time"]:
        assert part in result.stderr
    metrics = json.loads((tmp_path / "m.json").read_text())
    shuffle, write = metrics["stages"]
    assert (metrics["partial"], write["id"], write["tasks"], write["spill_bytes"]) == (False, 2, 4, 0)
    assert shuffle["shuffle_write_bytes"] == write["shuffle_read_bytes"] > 0
    assert croupier("repartition", source, "-o", tmp_path / "quiet", "--quiet").stderr == ""


def test_a_terminal_gets_a_progress_bar(croupier, tmp_path):
    source = write_parts(events(1_000_000), tmp_path / "in")
    ours, theirs = pty.openpty()
    command = [
        croupier.path,
        "repartition",
        source,
        "-o",
        tmp_path / "out",
        "--compression",
        "gzip",
        "--threads",
        "1",
    ]
    subprocess.run(command, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    assert "\rstage 1 [" in shown
    assert "\r\x1b[KWrote 1,000,000 rows" in shown


def test_brackets_in_an_input_are_a_glob(croupier, source, tmp_path):
    croupier("repartition", source / "part-[01].parquet", "-o", tmp_path / "out")
    assert len(read_in_name_order(tmp_path / "out")) == 500


def test_the_readmes_example_runs_twice(croupier, tmp_path):
    root = Path(__file__).parents[2]
    line = next(
        line for line in (root / "README.md").read_text().splitlines() if line.startswith("./dev run ")
    )
    (tmp_path / "examples").symlink_to(root / "examples")
    for _ in range(2):
        assert "Wrote" in croupier(*line.split()[2:], cwd=tmp_path).stderr
