"""How a collection's rows come about: chunks that the engine stores, and what a task does to them."""

import bisect
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from croupier._native import Chunks
from croupier.keyed.chunks import Decoder
from croupier.keyed.pool import Frozen
from croupier.keyed.task import Reader, Step, Task


class Stored:
    """Partitions in the engine, made when they are first needed: a file, a shuffle's output or a cache."""

    _ids = itertools.count()

    def __init__(
        self, make: Callable[[], Chunks], needs: Iterable["Stored"] = (), is_cache: bool = False
    ) -> None:
        self.id = next(self._ids)
        self._make: Callable[[], Chunks] | None = make
        self._needs = sorted(needs, key=lambda need: need.id)
        self._is_cache = is_cache
        self._chunks: Chunks | None = None

    def chunks(self) -> Chunks:
        # A loop that shuffles a thousand times before its first action would overflow a recursion.
        pending = [self]
        while self._chunks is None:
            missing = [need for need in pending[-1]._needs if need._chunks is None]
            if missing:
                pending.append(missing[0])
            else:
                pending.pop()._fill()
        return self._chunks

    def _fill(self) -> None:
        assert self._make is not None
        self._chunks = self._make()
        if not self._is_cache:
            # Nothing is ever computed again, so the shuffles before this one can go.
            self._make = None
            self._needs = []

    def release(self) -> None:
        """Empties a cache."""
        self._chunks = None


def _read(stored: int, decode: Decoder, task: Task, partition: int) -> Iterable[Any]:
    return task.read(stored, partition, decode)


def _pipe(source: Reader, steps: Sequence[Step], task: Task, partition: int) -> Iterable[Any]:
    rows = source(task, partition)
    for step in steps:
        rows = step(task, partition, rows)
    return rows


class _Concatenation:
    """The partitions of one reader, and then those of the next."""

    def __init__(self) -> None:
        self.readers: list[Reader] = []
        self.starts = [0]

    def append(self, reader: Reader, partitions: int) -> None:
        self.readers.append(reader)
        self.starts.append(self.starts[-1] + partitions)

    def __call__(self, task: Task, partition: int) -> Iterable[Any]:
        place = bisect.bisect_right(self.starts, partition) - 1
        return self.readers[place](task, partition - self.starts[place])


@dataclass(frozen=True)
class Plan:
    count: Callable[[], int]  # of partitions; finding it may take listing files
    source: Reader
    inputs: frozenset[Stored] = frozenset()
    steps: tuple[Step, ...] = ()

    @staticmethod
    def of_stored(stored: Stored, decode: Decoder, count: Callable[[], int]) -> "Plan":
        return Plan(count, partial(_read, stored.id, decode), frozenset([stored]))

    @staticmethod
    def of_plans(plans: Sequence["Plan"], count: int, read: Callable[..., Iterable[Any]]) -> "Plan":
        """`read(readers, task, partition)` gives the rows, from a reader for each of the plans."""
        return Plan(exactly(count), partial(read, [plan.freeze() for plan in plans]), _inputs_of(plans))

    @staticmethod
    def concatenate(plans: Sequence["Plan"]) -> "Plan":
        whole = _Concatenation()
        for plan in plans:
            if isinstance(plan.source, _Concatenation) and not plan.steps:
                sizes = itertools.pairwise(plan.source.starts)
                for reader, (start, end) in zip(plan.source.readers, sizes, strict=True):
                    whole.append(reader, end - start)
            else:
                whole.append(plan.freeze(), plan.count())
        return Plan(exactly(whole.starts[-1]), whole, _inputs_of(plans))

    def then(self, step: Step) -> "Plan":
        return dataclasses.replace(self, steps=(*self.steps, step))

    def freeze(self) -> Frozen:
        """As in PySpark, functions are captured by the first shuffle, union, cache or action after them."""
        return Frozen(partial(_pipe, self.source, self.steps))


def exactly(count: int) -> Callable[[], int]:
    return lambda: count


def _inputs_of(plans: Sequence[Plan]) -> frozenset[Stored]:
    return frozenset().union(*(plan.inputs for plan in plans))
