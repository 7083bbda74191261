"""What the native module calls to reach the user: exceptions, warnings and the progress bar."""

import re
import sys
import warnings
from typing import Any

from croupier import errors

_SECONDS_BEFORE_BAR = 0.3
_FLAG = re.compile(
    r"(?<![^\s(])--(auto-compact|bucket-by|buckets|by|cluster-memory|compression|conf|cores|date-order"
    r"|delimiter|empty-rows|encoding|format|header|input-format|key|max-records-per-file|memory|metrics|mode"
    r"|partition-by|partitions|range-by|report|schema|select|sort-by|target-file-size|temp-dir|threads"
    r"|time-zone|where)(?![^\s:;,)])"
)
_ERRORS = {
    "exists": errors.PathExistsError,
    "invalid": errors.InvalidError,
    "memory": errors.OutOfMemoryError,
    "missing": errors.PathNotFoundError,
    "storage": errors.StorageError,
}
_PHRASES = {
    "name one with --table NAME=PATH": "name one with tables= or createOrReplaceTempView",
    "-o needs a query": "output needs a query",
}


def _for_python(message: str) -> str:
    """The engine names its options as the command does."""
    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)
    message = _FLAG.sub(lambda flag: flag[1].replace("-", "_"), message)
    return message.encode(errors="backslashreplace").decode().rstrip("\n")


def error_for(kind: str, message: str) -> Exception:
    if kind == "storage" and message.lower().endswith("no such file or directory"):
        kind = "missing"
    return _ERRORS[kind](_for_python(message))


def notify(engine: object, text: str) -> None:
    if getattr(engine, "quiet", False):
        return
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("croupier."):
        level, frame = level + 1, frame.f_back
    warnings.warn(_for_python(text), errors.CroupierWarning, stacklevel=level)


class ProgressBar:
    """One line on a terminal or in a notebook's cell, for work that lasts."""

    def __init__(self, engine: object) -> None:
        ipython = sys.modules.get("IPython")
        self._in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
        on_terminal = sys.stderr is not None and not sys.stderr.closed and sys.stderr.isatty()
        self._visible = getattr(engine, "shows_progress", True) and (self._in_notebook or on_terminal)
        self._display: Any = None
        self._drawn = False

    def draw(self, line: str, seconds: float) -> None:
        if self._visible and line and seconds >= _SECONDS_BEFORE_BAR:
            self._show(line)
            self._drawn = True

    def erase(self) -> None:
        if self._drawn:
            self._show("")

    def _show(self, line: str) -> None:
        if not self._in_notebook:
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        elif self._display is None:
            from IPython.display import display

            self._display = display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._display.update({"text/plain": line}, raw=True)
