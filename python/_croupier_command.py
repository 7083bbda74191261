"""The wheel's `croupier` command. It is outside the package, so that it starts without importing it."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "croupier/bundle/croupier"), ["croupier", *sys.argv[1:]])
