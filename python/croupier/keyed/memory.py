"""Keeps a worker within its share of memory. Python cannot say what objects take, so the system is asked."""

import functools
import gc
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")

_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_MOST_ROWS_UNMEASURED = 1024


@functools.cache
def _statm() -> int:
    return os.open("/proc/self/statm", os.O_RDONLY)


def _used_bytes() -> int:
    """Resident, and not backed by a file."""
    _, resident, shared, _ = os.pread(_statm(), 128, 0).split(maxsplit=3)
    return (int(resident) - int(shared)) * _PAGE_BYTES


@functools.cache
def idle_bytes() -> int:
    """What the worker used at the first call, which it makes as it starts."""
    return _used_bytes()


def give_back(above: int = 0) -> None:
    """Returns freed memory to the system, if more than `above` bytes are in use."""
    if _used_bytes() - idle_bytes() > above:
        import ctypes

        # A full collection also empties the lists of spare objects, each of which can pin a whole arena.
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)


class Gauge:
    """Tells one holder of rows when to let go of them.

    Whatever else fills the worker, such as an earlier step or a library, a holder gets a quarter of `limit`.
    """

    def __init__(self, limit: int) -> None:
        self.rows = 0  # at most this many have been given out since the holder was empty
        self._limit = limit
        self._ceiling = 0
        self._used = 0

    def runs(self, rows: Iterable[T]) -> Iterator[Iterator[T]]:
        """Cuts rows into runs short enough to ask `is_full` between them. Each must be read to its end."""
        rows = iter(rows)
        length = 1
        for first in rows:
            if not self._ceiling:
                self._set_ceiling()
            before = self._used
            self.rows += length
            yield chain((first,), islice(rows, length - 1))
            is_coarse = self._used - before > self._limit // 64
            length = max(length // 2, 1) if is_coarse else min(length * 2, _MOST_ROWS_UNMEASURED)

    def is_full(self) -> bool:
        self._used = _used_bytes()
        return self._used > self._ceiling

    def emptied(self) -> None:
        self.rows = 0
        if self._used > self._ceiling:
            give_back()
            self._set_ceiling()

    def _set_ceiling(self) -> None:
        self._used = _used_bytes()
        self._ceiling = max(idle_bytes() + self._limit, self._used + self._limit // 4)
