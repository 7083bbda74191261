"""The files exactly as the installed Spark leaves them, while it runs and after it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from event_logs import diagnose, totals
from make_event_logs import CODECS

HERE = Path(__file__).parent


def test_running_and_finished_logs_in_every_codec(croupier, tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(HERE.parent.parent)}
    subprocess.run([sys.executable, HERE / "run_in_every_codec.py", tmp_path], env=environment, check=True)
    for folder in [tmp_path / codec for codec in [*CODECS, "none"]]:
        expected = json.loads((folder / "totals.json").read_text())
        finished = diagnose(croupier, folder / "events")
        assert totals(finished) == expected and len(expected) == 2
        assert not finished["partial"]

        # Some codecs hold back the last block, and with it the last tasks.
        running = diagnose(croupier, folder / "running")
        assert "the log is still being written" in running["missing"]
        assert totals(running)[0] == expected[0]
