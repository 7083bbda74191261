"""What the cluster tests run in an executor's Python worker."""

import contextlib
import time
from pathlib import Path

import psutil
from pyspark import TaskContext


def own_executor():
    return next(parent for parent in psutil.Process().parents() if "--executor-id" in parent.cmdline())


def kill_executor_once(marker, value):
    with contextlib.suppress(FileExistsError):
        Path(marker).touch(exist_ok=False)
        own_executor().kill()
    return value


def lag_until_overtaken(marker, value):
    """The first attempt waits for a second one, and then they race."""
    if TaskContext.get().attemptNumber() > 0:
        Path(marker).touch()
    deadline = time.monotonic() + 300
    while not Path(marker).exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return value


def search_spill_files(directory, secret, rows):
    """Gives the size of each unnamed file, and whether it shows the secret, while `rows` is being read."""
    next(rows)
    for descriptor in Path(f"/proc/{own_executor().pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            target = str(descriptor.readlink())
            if target.startswith(directory) and target.endswith("(deleted)"):
                content = descriptor.read_bytes()
                yield len(content), secret in content
