"""Keys to partitions."""

import bisect
import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from croupier.keyed import server
from croupier.keyed.pool import call_in_worker

if TYPE_CHECKING:
    from croupier.keyed.rdd import RDD

MOST_PARTITIONS = 100_000
# Types for which portable_hash is hash.
PLAIN_KEYS = frozenset({int, str, float, bytes, bool})

_NUMBERS = frozenset({int, float, bool})


def checked_count(count: Any, name: str = "numPartitions") -> int:
    try:
        count = operator.index(count)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {count!r}") from None
    if not 1 <= count <= MOST_PARTITIONS:
        raise ValueError(f"{name} must be between 1 and {MOST_PARTITIONS:,}, not {count:,}")
    return count


def portable_hash(key: Any) -> int:
    """PySpark's hash of a key under PYTHONHASHSEED=0, whatever seed this process has."""
    if not server.is_worker and type(key) not in _NUMBERS:
        return call_in_worker(functools.partial(portable_hash, key))
    if isinstance(key, tuple):
        mixed = 0x345678
        for part in key:
            part_hash = hash(part) if type(part) in PLAIN_KEYS else portable_hash(part)
            mixed = (mixed ^ part_hash) * 1000003 & 0x7FFF_FFFF_FFFF_FFFF
        return mixed ^ len(key)
    if key is None:
        return 0
    # A class's own hash is its address, which differs between workers that loaded it on their own.
    return hash(key.__qualname__ if isinstance(key, type) else key)


class Partitioner:
    """Puts a key in partition `partitionFunc(key) % numPartitions`.

    Pass one wherever a method takes `numPartitions`. Later operations that name no other then keep it.
    """

    # False where the user gave only a count or a function, after which PySpark goes back to its hash.
    _is_kept = True

    def __init__(self, numPartitions: int, partitionFunc: Callable[[Any], int] = portable_hash) -> None:
        if not callable(partitionFunc):
            raise TypeError(
                f"partitionFunc must be a function of the key or a RangePartitioner, not {partitionFunc!r}"
            )
        self.numPartitions = checked_count(numPartitions)
        self.partitionFunc = partitionFunc

    def __call__(self, key: Any) -> int:
        if not server.is_worker:
            return call_in_worker(functools.partial(self, key))
        return self.partitionFunc(key) % self.numPartitions

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Partitioner)
            and self.numPartitions == other.numPartitions
            and self.partitionFunc == other.partitionFunc
        )

    def __hash__(self) -> int:
        return self.numPartitions

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.numPartitions})"


class HashPartitioner(Partitioner):
    """What `partitionBy(numPartitions)` uses."""

    def __init__(self, numPartitions: int) -> None:
        super().__init__(numPartitions)


class KeyRanges:
    """Finds a key's range. A key that equals a bound is in the range below it."""

    def __init__(self, bounds: list[Any], ascending: bool, keyfunc: Callable[[Any], Any] | None) -> None:
        self.bounds = bounds
        self._ascending = ascending
        self._keyfunc = keyfunc

    def __call__(self, key: Any) -> int:
        place = bisect.bisect_left(self.bounds, key if self._keyfunc is None else self._keyfunc(key))
        return place if self._ascending else len(self.bounds) - place

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KeyRanges) and vars(self) == vars(other)


def sample_bounds(
    rdd: "RDD[Any]", count: int, samples: int, keyfunc: Callable[[Any], Any] | None
) -> list[Any] | None:
    """Bounds that cut about `samples` of the keys into `count` equal ranges. None if there are no keys.

    The draws are those of PySpark's sortByKey, so that for the same `samples` the bounds are the same.
    """
    total = rdd.count()
    if total == 0:
        return None

    def draw(partition: int, pairs: Iterable[Any]) -> Iterator[Any]:
        import random

        generator = random.Random(partition ^ 1)
        for _ in range(10):
            generator.randint(0, 1)
        chance, share = generator.random, samples / total
        keys = (pair[0] for pair in pairs if chance() < share)
        return keys if keyfunc is None else (keyfunc(key) for key in keys)

    drawn = sorted(rdd.mapPartitionsWithIndex(draw).collect())
    return [drawn[len(drawn) * part // count] for part in range(1, count)] if drawn else None


class RangePartitioner(Partitioner):
    """Ordered ranges that hold about equally many of the pairs of `rdd`, which is sampled at once."""

    def __init__(
        self,
        numPartitions: int,
        rdd: "RDD[Any]",
        ascending: bool = True,
        keyfunc: Callable[[Any], Any] | None = None,
    ) -> None:
        count = checked_count(numPartitions)
        # A range's size is then within a few percent of its share.
        samples = max(min(2000 * count, 250_000), 10 * count)
        super().__init__(
            count, KeyRanges(sample_bounds(rdd, count, samples, keyfunc) or [], ascending, keyfunc)
        )
        self._order = bool(ascending), keyfunc

    def follows(self, ascending: bool, keyfunc: Callable[[Any], Any] | None) -> bool:
        """Whether the partitions are in this order."""
        return self._order == (bool(ascending), keyfunc)


def implied(count: int, function: Callable[[Any], int]) -> Partitioner:
    partitioner = Partitioner(count, function)
    partitioner._is_kept = False
    return partitioner


def choose(
    wanted: int | Partitioner | None, function: Callable[[Any], int], sides: Sequence["RDD[Any]"]
) -> Partitioner:
    """The partitioner of an operation on `sides`, from its `numPartitions` and `partitionFunc`."""
    if isinstance(wanted, Partitioner):
        return wanted
    if isinstance(function, Partitioner) and wanted in (None, function.numPartitions):
        return function
    if wanted is not None:
        return implied(wanted, function)
    for side in sides if function is portable_hash else ():
        if side.partitioner is not None and side.partitioner._is_kept:
            return side.partitioner
    if configured := sides[0].context._configured_parallelism():
        return implied(configured, function)
    # PySpark counts the partitions of the sides' union.
    count, shared = sides[0].getNumPartitions(), sides[0].partitioner
    for side in sides[1:]:
        if shared is None or side.partitioner != shared:
            count, shared = count + side.getNumPartitions(), None
    return implied(min(max(count, 1), MOST_PARTITIONS), function)
