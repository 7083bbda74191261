"""Where keyed collections begin."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from croupier._native import ChunkEngine
from croupier.keyed.chunks import decode_byte_lines, decode_lines, decode_rows
from croupier.keyed.partitioners import checked_count
from croupier.keyed.plan import Plan, Stored, exactly
from croupier.keyed.pool import POOL
from croupier.keyed.rdd import RDD
from croupier.keyed.stages import Stages
from croupier.keyed.task import Reader, Task

if TYPE_CHECKING:
    from croupier.session import Session

T = TypeVar("T")

_MOST_BATCH_ROWS = 1024
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{]*\})")


def _slices(rows: Iterable[T], size: int, count: int) -> Iterator[Iterable[T]]:
    """PySpark cuts a list into batches, and gives each partition a run of whole batches."""
    batch = min(max(size // count, 1), _MOST_BATCH_ROWS)
    batches = -(-size // batch)
    rest = iter(rows)
    for start, end in itertools.pairwise(part * batches // count for part in range(count + 1)):
        yield itertools.islice(rest, (end - start) * batch)


def _read_range(whole: range, count: int, _: Task, partition: int) -> range:
    return whole[partition * len(whole) // count : (partition + 1) * len(whole) // count]


def _read_each(sides: Sequence[Reader], task: Task, partition: int) -> Iterable[Any]:
    return itertools.chain.from_iterable(side(task, partition) for side in sides)


@dataclass
class Broadcast(Generic[T]):
    """A value for functions to use. Like any value that they use, each task gets a copy."""

    value: T

    def unpersist(self, blocking: bool = False) -> None:
        """There is nothing to free."""

    destroy = unpersist


class SparkContext:
    """Makes RDDs. Get it as `session.sparkContext`."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._stages = Stages(ChunkEngine(session._engine))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a SparkContext cannot be used inside the function of an RDD")

    def _configured_parallelism(self) -> int | None:
        return self._stages.engine.configured_parallelism

    def _own(self, rdds: Sequence[RDD[T]]) -> Sequence[RDD[T]]:
        for rdd in rdds:
            if not isinstance(rdd, RDD):
                raise TypeError(f"expected an RDD, not a {type(rdd).__name__}")
            if rdd.context is not self:
                raise ValueError("the RDDs belong to different sessions")
        return rdds

    @property
    def defaultParallelism(self) -> int:
        """spark.default.parallelism, or else the number of cores in use."""
        return self._configured_parallelism() or self._stages.engine.cores

    @property
    def defaultMinPartitions(self) -> int:
        """What `textFile` uses."""
        return min(self.defaultParallelism, 2)

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> RDD[T]:
        """A copy of the rows as they are now, cut into partitions as PySpark cuts them."""
        count = self.defaultParallelism if numSlices is None else checked_count(int(numSlices), "numSlices")
        POOL.start()
        if isinstance(c, range):
            return RDD(self, Plan(exactly(count), partial(_read_range, c, count)))
        rows = c if isinstance(c, Sized) else list(c)
        chunks = self._stages.store(count, _slices(rows, len(rows), count))
        return RDD(self, Plan.of_stored(Stored(lambda: chunks), decode_rows, exactly(count)))

    def range(
        self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None
    ) -> RDD[int]:
        """The numbers of the builtin `range`."""
        return self.parallelize(range(0, start, step) if end is None else range(start, end, step), numSlices)

    def emptyRDD(self) -> RDD[Any]:
        """No rows and no partitions."""
        return RDD(self, Plan.concatenate([]))

    def textFile(
        self,
        name: str | os.PathLike[str],
        minPartitions: int | None = None,
        use_unicode: bool = True,
        *,
        encoding: str | None = None,
    ) -> RDD[Any]:
        """The lines of files, directories, globs or URIs, separated by commas.

        They are bytes without `use_unicode`. Text that is not UTF-8, or UTF-16 with a byte-order mark,
        needs its `encoding`.
        """
        path = os.fspath(name)
        paths = [path] if os.path.exists(path) else _COMMA_OUTSIDE_BRACES.split(path)
        least = checked_count(minPartitions or self.defaultMinPartitions, "minPartitions")
        POOL.start()
        files = Stored(partial(self._stages.engine.open_text, paths, least, encoding or "", use_unicode))
        decode = decode_lines if use_unicode else decode_byte_lines
        return RDD(self, Plan.of_stored(files, decode, lambda: files.chunks().partitions))

    def _from_partitions(self, count: Callable[[], int], rows: Callable[[], Iterable[Iterable[T]]]) -> RDD[T]:
        """Rows that this process makes, a partition at a time, when an action first needs them."""
        stored = Stored(lambda: self._stages.store(max(count(), 1), rows()))
        return RDD(self, Plan.of_stored(stored, decode_rows, count))

    def union(self, rdds: Sequence[RDD[T]]) -> RDD[T]:
        """The rows of all. A partitioner that they share is kept."""
        plans = [rdd._plan for rdd in self._own(rdds)]
        shared = rdds[0].partitioner if rdds else None
        if shared is not None and all(rdd.partitioner == shared for rdd in rdds):
            return RDD(self, Plan.of_plans(plans, shared.numPartitions, _read_each), shared)
        return RDD(self, Plan.concatenate(plans))

    def broadcast(self, value: T) -> Broadcast[T]:
        """Wraps a value for functions to read as `.value`."""
        return Broadcast(value)

    def setLogLevel(self, logLevel: str) -> None:
        """Accepted for PySpark's scripts. Nothing is logged."""

    def stop(self) -> None:
        """Ends the idle worker processes."""
        POOL.end_idle()
