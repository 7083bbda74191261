"""The files exactly as the installed Spark leaves them, while it runs and after it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from event_logs import diagnose, kinds, totals
from make_event_logs import CODECS

ROOT = Path(__file__).resolve().parents[2]


def run_jobs(*arguments):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run(
        [sys.executable, ROOT / "tests/report/run_live_jobs.py", *arguments], env=environment, check=True
    )


@pytest.mark.slow
def test_the_log_of_a_job_that_ran_with_our_plugin(croupier, tmp_path):
    run_jobs(tmp_path, ROOT / "build/croupier.jar")
    static, adaptive = (diagnose(croupier, tmp_path / name / "events") for name in ["static", "adaptive"])
    assert totals(static) == json.loads((tmp_path / "static/totals.json").read_text())
    assert ["CroupierScan"] in [stage["operators"] for stage in static["stages"]]
    assert "Skew in CroupierSortMergeJoin on customer_id (left side)" in static["findings"][0]["message"]
    assert "missed_broadcast" in kinds(static)
    assert "split_skew" in [decision["kind"] for decision in adaptive["decisions"]]


def test_running_and_finished_logs_in_every_codec(croupier, tmp_path):
    run_jobs(tmp_path)
    for folder in [tmp_path / codec for codec in [*CODECS, "none"]]:
        expected = json.loads((folder / "totals.json").read_text())
        finished = diagnose(croupier, folder / "events")
        assert totals(finished) == expected and len(expected) == 2
        assert not finished["partial"]

        # Some codecs hold back the last block, and with it the last tasks.
        running = diagnose(croupier, folder / "running")
        assert "the log is still being written" in running["missing"]
        assert totals(running)[0] == expected[0]
