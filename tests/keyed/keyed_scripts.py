"""Runs a script as a program of its own, for what depends on the process: seeds, signals and memory."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import croupier

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(croupier.__file__).parent.parent)}


def command(source, *arguments):
    return [sys.executable, "-c", "import croupier\n" + textwrap.dedent(source), *map(str, arguments)]


def output_of(arguments, **variables):
    result = subprocess.run(arguments, env={**ENVIRONMENT, **variables}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout
