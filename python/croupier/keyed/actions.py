"""The methods of an RDD that run it."""

import builtins
import copy
import functools
import heapq
import itertools
import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from croupier.keyed.partitioners import Partitioner
from croupier.keyed.plan import Plan

if TYPE_CHECKING:
    from croupier.dataframe import DataFrame
    from croupier.keyed.context import SparkContext

T = TypeVar("T")
U = TypeVar("U")
K = TypeVar("K")
V = TypeVar("V")

_CODECS = {"gzip": "gzip", "bzip2": "bz2", "zstandard": "zstd", "zstd": "zstd"}


def count_rows(rows: Iterable[Any]) -> int:
    numbers = itertools.count()
    deque(zip(rows, numbers, strict=False), maxlen=0)
    return next(numbers)


def _codec_named(name: str) -> str:
    codec = _CODECS.get(name.rpartition(".")[2].lower().removesuffix("codec"))
    if codec is None:
        raise ValueError(f"compressionCodecClass: {name!r} is not supported; use gzip, bzip2 or zstd")
    return codec


class Actions(Generic[T]):
    def __init__(self, context: "SparkContext", plan: Plan, partitioner: Partitioner | None = None) -> None:
        self.context = context
        self.partitioner = partitioner
        self._plan = plan

    def __reduce__(self) -> NoReturn:
        raise TypeError("an RDD cannot be used inside a function of another; join the two, or collect one")

    def _gather(
        self,
        function: Callable[[Iterable[T]], Iterable[U]],
        partitions: Sequence[int] | None = None,
    ) -> list[U]:
        """What `function` makes of each partition, end to end."""
        plan = self._plan.then(lambda _task, _partition, rows: function(rows))
        return list(self.context._stages.collect(plan, partitions))

    def getNumPartitions(self) -> int:
        """The number of partitions. No function runs."""
        return self._plan.count()

    def collect(self) -> list[T]:
        """All rows, in the order of the partitions."""
        return self._gather(iter)

    def collectAsMap(self: "Actions[tuple[K, V]]") -> dict[K, V]:
        """The pairs as a dict. Of a key's values the last one stays."""
        return dict(self.collect())

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[T]:
        """The rows, with only one partition in this process at a time."""
        for partition in range(self.getNumPartitions()):
            yield from self.context._stages.collect(self._plan, [partition])

    def take(self, num: int) -> list[T]:
        """The first `num` rows. Few partitions are read beyond those that hold them."""
        taken: list[T] = []
        start, count = 0, self.getNumPartitions()
        while len(taken) < num and start < count:
            end = builtins.min(builtins.max(4 * start, 1), count)
            taken += self._gather(lambda rows: itertools.islice(rows, num), range(start, end))
            start = end
        return taken[: builtins.max(num, 0)]

    def first(self) -> T:
        """The first row. Raises ValueError if there is none."""
        for row in self.take(1):
            return row
        raise ValueError("RDD is empty")

    def isEmpty(self) -> bool:
        """Whether there are no rows."""
        return not self.take(1)

    def takeOrdered(self, num: int, key: Callable[[T], Any] | None = None) -> list[T]:
        """The `num` smallest rows, in ascending order."""
        if num < 0:
            raise ValueError(f"num must not be negative, but is {num}")
        return self._best(functools.partial(heapq.nsmallest, num, key=key))

    def top(self, num: int, key: Callable[[T], Any] | None = None) -> list[T]:
        """The `num` largest rows, in descending order."""
        return self._best(functools.partial(heapq.nlargest, num, key=key))

    def _best(self, pick: Callable[[Iterable[Any]], list[Any]]) -> list[T]:
        return pick(self._gather(pick))

    def lookup(self: "Actions[tuple[K, V]]", key: K) -> list[V]:
        """The values of a key. If the partitioner is known, only the key's partition is read."""
        partitions = None if self.partitioner is None else [self.partitioner(key)]
        return self._gather(lambda pairs: (pair[1] for pair in pairs if pair[0] == key), partitions)

    def count(self) -> int:
        """The number of rows."""
        return builtins.sum(self._gather(lambda rows: [count_rows(rows)]))

    def countByValue(self) -> dict[T, int]:
        """How often each row occurs."""
        return self._tally(Counter)

    def countByKey(self: "Actions[tuple[K, V]]") -> dict[K, int]:
        """How many pairs each key has."""
        return self._tally(lambda pairs: Counter(pair[0] for pair in pairs))

    def _tally(self, tally: Callable[[Iterable[T]], Counter[U]]) -> dict[U, int]:
        totals: dict[U, int] = defaultdict(int)
        for value, count in self._gather(lambda rows: tally(rows).items()):
            totals[value] += count
        return totals

    def reduce(self, f: Callable[[T, T], T]) -> T:
        """Folds the rows with an associative function. Raises ValueError if there are none."""

        def reduce_partition(rows: Iterable[T]) -> list[T]:
            rest = iter(rows)
            return [functools.reduce(f, rest, first) for first in rest]

        partial_results = self._gather(reduce_partition)
        if not partial_results:
            raise ValueError("Can not reduce() empty RDD")
        return functools.reduce(f, partial_results)

    def aggregate(self, zeroValue: U, seqOp: Callable[[U, T], U], combOp: Callable[[U, U], U]) -> U:
        """Folds each partition with `seqOp`, and their results with `combOp`, each from `zeroValue`."""
        partial_results = self._gather(lambda rows: [functools.reduce(seqOp, rows, zeroValue)])
        return functools.reduce(combOp, partial_results, copy.deepcopy(zeroValue))

    def fold(self, zeroValue: T, op: Callable[[T, T], T]) -> T:
        """As `aggregate`, with one function."""
        return self.aggregate(zeroValue, op, op)

    def sum(self: "Actions[Any]") -> Any:
        """The sum of the rows."""
        return builtins.sum(self._gather(lambda rows: [builtins.sum(rows)]))

    def mean(self: "Actions[Any]") -> float:
        """The mean of the rows. As in PySpark it is 0.0 if there are none."""
        total, count = self.aggregate(
            (0, 0), lambda held, row: (held[0] + row, held[1] + 1), lambda a, b: (a[0] + b[0], a[1] + b[1])
        )
        return total / count if count else 0.0

    def min(self, key: Callable[[T], Any] | None = None) -> T:
        """The smallest row."""
        return self.reduce(functools.partial(builtins.min, key=key))

    def max(self, key: Callable[[T], Any] | None = None) -> T:
        """The largest row."""
        return self.reduce(functools.partial(builtins.max, key=key))

    def foreachPartition(self, f: Callable[[Iterable[T]], object]) -> None:
        """Calls `f` in a worker with the rows of each partition."""

        def visit(rows: Iterable[T]) -> tuple[()]:
            # The body of a generator runs only as it is read.
            if isinstance(result := f(iter(rows)), Iterator):
                deque(result, maxlen=0)
            return ()

        self._gather(visit)

    def foreach(self, f: Callable[[T], object]) -> None:
        """Calls `f` in a worker with each row."""
        self.foreachPartition(lambda rows: (f(row) for row in rows))

    def saveAsTextFile(self, path: str | os.PathLike[str], compressionCodecClass: str | None = None) -> None:
        """Writes a new directory with a file for each partition and a line for each row: all or nothing."""
        codec = _codec_named(compressionCodecClass) if compressionCodecClass else "uncompressed"
        self.context._stages.save_text(self._plan, os.fspath(path), codec)

    def toDF(self, schema: Any = None) -> "DataFrame":
        """The rows as a DataFrame. They pass through this process."""
        return self.context._session.createDataFrame(self.collect(), schema)
