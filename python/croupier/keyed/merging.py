"""Brings the values of equal keys together, in bounded memory. All of this runs in a worker.

Keys are those of a dict, so they meet exactly when Python holds them equal. Tables that outgrow their memory
are spilled in buckets by hash, and then merged a bucket at a time, in the same way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Protocol, TypeVar

from croupier.keyed.memory import Gauge, give_back
from croupier.keyed.routing import Pairs
from croupier.keyed.task import Reader, Task

T = TypeVar("T")
Table = dict[Any, Any]

_BUCKETS = 64
# Keys that still share a bucket at this depth have equal hashes, and no split would part them.
_MOST_LEVELS = 5
_ABSENT: Any = object()


class Rule(Protocol):
    def add(self, task: Task, table: Table, pairs: Pairs) -> None:
        """Takes in single values."""

    def merge(self, task: Task, table: Table, pairs: Pairs) -> None:
        """Takes in the entries of other tables."""

    def shrink(self, task: Task, table: Table) -> None:
        """Spills what a single entry holds, if it can."""


class Combining:
    """The three functions of combineByKey. Without the first, a value is its own combiner."""

    def __init__(
        self, create: Callable[[Any], Any] | None, add: Callable[..., Any], merge: Callable[..., Any]
    ) -> None:
        self._create = create
        self._add = add
        self._merge = merge

    def add(self, task: Task, table: Table, pairs: Pairs) -> None:
        create, add, find, absent = self._create, self._add, table.get, _ABSENT
        for key, value in pairs:
            held = find(key, absent)
            if held is not absent:
                table[key] = add(held, value)
            else:
                table[key] = value if create is None else create(value)

    def merge(self, task: Task, table: Table, pairs: Pairs) -> None:
        self.of_combiners().add(task, table, pairs)

    def shrink(self, task: Task, table: Table) -> None:
        pass

    def of_combiners(self) -> "Combining":
        return Combining(None, self._merge, self._merge)


class _Overflow(list[Any]):
    """The last values of a key. Before them come `spilled` others, in the spilled chunks `chunks`."""

    chunks: Sequence[int] = ()
    spilled = 0


def _spill_values(task: Task, values: list[Any]) -> _Overflow:
    rest = _Overflow()
    rest.chunks = [*getattr(values, "chunks", ()), *task.spill(values)]
    rest.spilled = getattr(values, "spilled", 0) + len(values)
    return rest


class _Grouping:
    """Keeps each key's values in the order of their arrival."""

    def add(self, task: Task, table: Table, pairs: Pairs) -> None:
        find = table.get
        for key, value in pairs:
            held = find(key)
            if held is None:
                table[key] = [value]
            else:
                held.append(value)

    def merge(self, task: Task, table: Table, pairs: Pairs) -> None:
        for key, values in pairs:
            held: Any = table.setdefault(key, values)
            if held is values:
                continue
            if isinstance(values, _Overflow):
                held = table[key] = _spill_values(task, held)
                held.chunks += values.chunks
                held.spilled += values.spilled
            held += values

    def shrink(self, task: Task, table: Table) -> None:
        large = sum(map(len, table.values())) // _BUCKETS + 1
        for key, values in table.items():
            if len(values) >= large:
                table[key] = _spill_values(task, values)


class ResultIterable(list[T]):
    """The values of one key. Rely only on iterating them and on len: a huge group is read from disk."""

    __slots__ = ()

    @property
    def data(self) -> list[T]:
        return list(self)


class _SpilledValues:
    """Stands in for a ResultIterable while its task lasts, and becomes one when it is pickled."""

    def __init__(self, task: Task, last: _Overflow) -> None:
        self._task = task
        self._last = last

    def __iter__(self) -> Iterator[Any]:
        return chain(self._task.unspill(self._last.chunks), self._last)

    def __len__(self) -> int:
        return self._last.spilled + len(self._last)

    def __reduce__(self) -> tuple[Any, ...]:
        return ResultIterable, (), None, iter(self)

    def __repr__(self) -> str:
        return repr(self.data)

    @property
    def data(self) -> list[Any]:
        return list(self)


def _spill_table(task: Task, table: Table, level: int, buckets: defaultdict[int, list[int]]) -> None:
    keys = defaultdict(list)
    for key in table:
        # A tuple's hash mixes well, so the bucket says nothing about the partition or the level before.
        keys[(hash((level, key)) >> 32) % _BUCKETS].append(key)
    for bucket, some in keys.items():
        buckets[bucket] += task.spill((key, table[key]) for key in some)
    table.clear()


def _tables(task: Task, rule: Rule, sides: Sequence[Pairs], level: int = 0) -> Iterator[list[Table]]:
    """Yields a table for each side, once or several times. All values of a key are in the same yield."""
    take = rule.merge if level else rule.add
    tables: list[Table] = [{} for _ in sides]
    spilled: list[defaultdict[int, list[int]]] = [defaultdict(list) for _ in sides]
    gauge = Gauge(task.memory)

    def make_room() -> None:
        can_split = level < _MOST_LEVELS and (any(spilled) or max(map(len, tables)) > 1)
        for table, buckets in zip(tables, spilled, strict=True):
            rule.shrink(task, table)
            if can_split:
                _spill_table(task, table, level, buckets)
        gauge.emptied()

    for table, pairs in zip(tables, sides, strict=True):
        for run in gauge.runs(pairs):
            take(task, table, run)
            if gauge.is_full():
                make_room()

    if not any(spilled):
        yield tables
        for table in tables:
            table.clear()
        return
    make_room()
    give_back()
    for bucket in sorted({*chain(*spilled)}):
        yield from _tables(task, rule, [task.unspill(buckets[bucket]) for buckets in spilled], level + 1)


def combine_early(rule: Combining, task: Task, _: int, pairs: Pairs) -> Iterator[tuple[Any, Any]]:
    """Before a shuffle nothing needs spilling: a full table is sent on, and its keys may come again."""

    def tables() -> Iterator[Pairs]:
        table: Table = {}
        gauge = Gauge(task.memory)
        for run in gauge.runs(pairs):
            rule.add(task, table, run)
            if gauge.is_full():
                yield table.items()
                table.clear()
                gauge.emptied()
        yield table.items()

    return chain.from_iterable(tables())


def combine(rule: Combining, task: Task, _: int, pairs: Pairs) -> Iterator[tuple[Any, Any]]:
    return chain.from_iterable(table.items() for (table,) in _tables(task, rule, [pairs]))


def _groups(task: Task, partition: int, sides: Sequence[Reader]) -> Iterator[list[Table]]:
    def pairs_of(side: Reader) -> Pairs:
        # A side may hold much while it is open, so it is opened only when its turn comes.
        return chain.from_iterable(side(task, partition) for _ in range(1))

    for tables in _tables(task, _Grouping(), [pairs_of(side) for side in sides]):
        for table in tables if task.has_spilled else ():
            for key, values in table.items():
                if type(values) is _Overflow:
                    table[key] = _SpilledValues(task, values)
        yield tables


def _shown(values: Any) -> Iterable[Any]:
    return values if type(values) is _SpilledValues else ResultIterable(values)


def group(sides: Sequence[Reader], task: Task, partition: int) -> Iterator[tuple[Any, Any]]:
    for (table,) in _groups(task, partition, sides):
        for key, values in table.items():
            yield key, _shown(values)


def cogroup(sides: Sequence[Reader], task: Task, partition: int) -> Iterator[tuple[Any, Any]]:
    for tables in _groups(task, partition, sides):
        for table in tables:
            for key in list(table):
                yield key, tuple(_shown(other.pop(key, ())) for other in tables)


def join(
    keeps_left: bool, keeps_right: bool, sides: Sequence[Reader], task: Task, partition: int
) -> Iterator[tuple[Any, Any]]:
    no_match = (None,) if keeps_left else None
    for left, right in _groups(task, partition, sides):
        for key, values in left.items():
            matches = right.pop(key, no_match)
            if matches is not None:
                for value in values:
                    for match in matches:
                        yield key, (value, match)
        for key, values in right.items() if keeps_right else ():
            for value in values:
                yield key, (None, value)
