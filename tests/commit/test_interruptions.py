"""The real process, killed, interrupted, raced and starved. The C++ tests reach each operation in turn."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pyarrow as pa
import pytest
from table_files import all_ids, data_files, ids_by_directory, leftovers, refusal, rows, snapshot, write

PARTS = 40
JOBS = ["error", "append", "overwrite", "overwrite-partitions", "compact"]


@pytest.fixture(scope="module")
def sources(croupier, tmp_path_factory):
    directory = tmp_path_factory.mktemp("sources")
    old = write(directory / "old.parquet", rows(0, 4000, PARTS))
    croupier("repartition", old, "-o", directory / "table", "--partition-by", "part", "--by", "id", "-n", 2)
    write(directory / "new.parquet", rows(10_000, 30_000, PARTS - 5))
    write(directory / "large.parquet", rows(100_000, 1_100_000, PARTS))
    return directory


def prepare(job, sources, table, source="new.parquet"):
    """Resets the table and returns the job's arguments."""
    shutil.rmtree(table, ignore_errors=True)
    if job != "error":
        shutil.copytree(sources / "table", table)
    if job == "compact":
        return ["compact", table]
    return ["repartition", sources / source, "-o", table, "--partition-by", "part", "-n", 2, "--mode", job]


def start(croupier, arguments):
    return subprocess.Popen([croupier.path, *map(str, arguments)], stderr=subprocess.PIPE, text=True)


def wait_for(condition, process):
    while process.poll() is None and not condition():
        time.sleep(0.0002)


def paused_while_writing(croupier, job, sources, table):
    """The stopped process, and what the table's parent held before it started."""
    work = table.with_name(".table.croupier")
    for _ in range(10):
        arguments = prepare(job, sources, table, "large.parquet")
        before = snapshot(table.parent)
        process = start(croupier, [*arguments, "--threads", 1])
        wait_for(lambda: any(work.glob("new/part=*")), process)
        process.send_signal(signal.SIGSTOP)
        if process.poll() is None:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if 0 < len(list(work.glob("new/part=*"))) < PARTS and not any(work.glob("*.json")):
            return process, before
        process.send_signal(signal.SIGCONT)
        process.communicate()
    pytest.fail("the job was never caught at work")


@pytest.mark.parametrize("rounds", [8, pytest.param(150, marks=pytest.mark.slow)])
@pytest.mark.parametrize("job", JOBS)
def test_a_kill_at_any_moment_loses_and_doubles_nothing(croupier, sources, tmp_path, job, rounds):
    table, work = tmp_path / "table", tmp_path / ".table.croupier"
    arguments = prepare(job, sources, table)
    old = ids_by_directory(table)
    started = time.monotonic()
    croupier(*arguments)
    seconds, new = time.monotonic() - started, ids_by_directory(table)

    chance, kills = random.Random(job), 0
    for round_ in range(rounds):
        process = start(croupier, prepare(job, sources, table))
        # Publishing is a small part of the time, so every other kill aims at it.
        aims = round_ % 2 == 1 and job != "error"
        wait_for((work / "journal.json" if aims else work).exists, process)
        time.sleep(chance.uniform(0, 0.001 if aims else seconds / 2))
        process.kill()
        process.communicate()
        kills += process.returncode == -signal.SIGKILL

        seen = ids_by_directory(table)
        for directory in {*old, *new, *seen}:
            assert seen.get(directory) in (old.get(directory), new.get(directory))
        if job in ("error", "overwrite"):
            assert seen in (old, new)
        croupier(*(["compact", table] if seen == new else arguments))
        assert ids_by_directory(table) == new
        assert (table / "_SUCCESS").exists()
        assert leftovers(tmp_path) == []
    assert kills > 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("job", ["error", "overwrite"])
def test_an_interrupt_leaves_the_target_as_it_was(croupier, sources, tmp_path, job, number):
    process, before = paused_while_writing(croupier, job, sources, tmp_path / "table")
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    assert "cancelled" in process.communicate()[1]
    assert process.returncode == 1
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("job", JOBS)
def test_running_out_of_space_leaves_the_target_as_it_was(croupier, sources, tmp_path, job):
    arguments = prepare(job, sources, tmp_path / "table")
    before = snapshot(tmp_path)
    message = refusal(
        croupier, *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    )
    assert "cannot write" in message
    assert snapshot(tmp_path) == before


def test_a_second_job_is_refused_while_the_first_runs(croupier, sources, tmp_path):
    table = tmp_path / "table"
    first, _ = paused_while_writing(croupier, "append", sources, table)
    try:
        overwrite = ["repartition", sources / "new.parquet", "-o", table, "--mode", "overwrite"]
        for second in (["compact", table], ["compact", table / "part=1"], overwrite):
            assert "another job" in refusal(croupier, *second)
    finally:
        first.send_signal(signal.SIGCONT)
        first.communicate()
    assert first.returncode == 0
    assert all_ids(table) == [*range(4000), *range(100_000, 1_100_000)]


def test_racing_jobs_each_happen_wholly_or_not_at_all(croupier, tmp_path):
    table, expected = tmp_path / "table", []
    for first in range(0, 600, 30):
        batches = [range(start, start + 10) for start in range(first, first + 30, 10)]
        files = [
            write(tmp_path / f"{index}.parquet", rows(ids.start, ids.stop))
            for index, ids in enumerate(batches)
        ]
        layout = ["-o", table, "--partition-by", "part", "--mode"]
        appends = [start(croupier, ["repartition", file, *layout, "append"]) for file in files]
        rewrites = [["compact", table], ["repartition", table, *layout, "overwrite"]] if expected else []
        for process in [*appends, *(start(croupier, arguments) for arguments in rewrites)]:
            message = process.communicate()[1]
            assert process.returncode == 0 or "another job" in message, message
        expected += [
            id_
            for ids, process in zip(batches, appends, strict=True)
            if process.returncode == 0
            for id_ in ids
        ]
        assert all_ids(table) == expected
    assert expected
    assert leftovers(tmp_path) == []


def test_5000_inputs_to_5000_outputs_with_64_descriptors(croupier, tmp_path):
    def run(*arguments):
        croupier(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))

    for index in range(5000):
        write(tmp_path / f"in/{index}.parquet", pa.table({"id": [index], "part": [index * 7 % 5000]}))
    table = tmp_path / "table"
    for mode in ("error", "append"):
        run("repartition", tmp_path / "in", "-o", table, "--partition-by", "part", "--mode", mode)
    run("compact", table)
    assert len(data_files(table)) == 5000
    assert ids_by_directory(table) == {f"part={index * 7 % 5000}": [index, index] for index in range(5000)}
