"""Sorts a partition in bounded memory. All of this runs in a worker."""

import heapq
import operator
from collections.abc import Callable, Iterable
from typing import Any

from croupier.keyed.memory import Gauge, give_back
from croupier.keyed.task import Task

# A run that is being merged holds one chunk as objects.
_BYTES_PER_OPEN_RUN = 1 << 20


def sort_by_key(
    ascending: bool, keyfunc: Callable[[Any], Any] | None, task: Task, _: int, pairs: Iterable[Any]
) -> Iterable[Any]:
    """Stable."""
    key = operator.itemgetter(0) if keyfunc is None else lambda pair: keyfunc(pair[0])
    held: list[Any] = []
    runs: list[list[int]] = []

    def spill() -> None:
        held.sort(key=key, reverse=not ascending)
        runs.append(task.spill(held))
        held.clear()

    def merged(some: list[list[int]]) -> Iterable[Any]:
        return heapq.merge(*map(task.unspill, some), key=key, reverse=not ascending)

    gauge = Gauge(task.memory)
    for run in gauge.runs(pairs):
        held.extend(run)
        if gauge.is_full():
            spill()
            gauge.emptied()
    if not runs:
        held.sort(key=key, reverse=not ascending)
        return held

    spill()
    give_back()
    width = max(task.memory // _BYTES_PER_OPEN_RUN, 2)
    while len(runs) > width:
        runs = [task.spill(merged(runs[first : first + width])) for first in range(0, len(runs), width)]
    return merged(runs)
