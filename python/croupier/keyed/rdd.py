"""The methods of an RDD that make another. None of them runs anything, but for those that say so."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from croupier.keyed import merging, routing
from croupier.keyed.actions import Actions, count_rows
from croupier.keyed.chunks import decode_pairs, decode_rows
from croupier.keyed.merging import Combining, ResultIterable
from croupier.keyed.partitioners import (
    KeyRanges,
    Partitioner,
    RangePartitioner,
    checked_count,
    choose,
    implied,
    portable_hash,
    sample_bounds,
)
from croupier.keyed.plan import Plan, Stored, exactly
from croupier.keyed.sorting import sort_by_key
from croupier.keyed.task import Reader, Step, Task

T = TypeVar("T")
U = TypeVar("U")
K = TypeVar("K")
V = TypeVar("V")
W = TypeVar("W")
Partitions = int | Partitioner | None
KeyFunction = Callable[[Any], int]

_SORT_SAMPLES_PER_PARTITION = 20  # PySpark's


def _read_neighbours(before: int, after: int, sides: Sequence[Reader], task: Task, partition: int) -> Any:
    neighbours = range(partition * before // after, (partition + 1) * before // after)
    return itertools.chain.from_iterable(sides[0](task, neighbour) for neighbour in neighbours)


class RDD(Actions[T]):
    """A partitioned collection of Python objects. Methods on keys expect (key, value) pairs.

    Functions run in worker processes, on copies of the values that they use.
    """

    _cache: tuple[Stored, Plan] | None = None

    def __repr__(self) -> str:
        return f"RDD(partitioner={self.partitioner!r})"

    def _then(self, step: Step, keeps_keys: bool) -> "RDD[Any]":
        return RDD(self.context, self._plan.then(step), self.partitioner if keeps_keys else None)

    def _each(self, function: Callable[[Iterable[T]], Iterable[U]], keeps_keys: bool = False) -> "RDD[U]":
        return self._then(lambda _task, _partition, rows: function(rows), keeps_keys)

    # These use generator expressions: the builtins map and filter would take a StopIteration from the
    # user's function for the end of the rows, and lose the rest.

    def map(self, f: Callable[[T], U], preservesPartitioning: bool = False) -> "RDD[U]":
        """`f` of each row."""
        return self._each(lambda rows: (f(row) for row in rows), preservesPartitioning)

    def flatMap(self, f: Callable[[T], Iterable[U]], preservesPartitioning: bool = False) -> "RDD[U]":
        """All that `f` gives for each row."""
        return self._each(
            lambda rows: itertools.chain.from_iterable(f(row) for row in rows), preservesPartitioning
        )

    def filter(self, f: Callable[[T], object]) -> "RDD[T]":
        """The rows for which `f` is true."""
        return self._each(lambda rows: (row for row in rows if f(row)), keeps_keys=True)

    def mapValues(self: "RDD[tuple[K, V]]", f: Callable[[V], U]) -> "RDD[tuple[K, U]]":
        """`f` of each value, under the same key and partitioner."""
        return self._each(lambda pairs: ((pair[0], f(pair[1])) for pair in pairs), keeps_keys=True)

    def flatMapValues(self: "RDD[tuple[K, V]]", f: Callable[[V], Iterable[U]]) -> "RDD[tuple[K, U]]":
        """All that `f` gives for each value, under the same key and partitioner."""
        return self._each(
            lambda pairs: ((pair[0], new) for pair in pairs for new in f(pair[1])), keeps_keys=True
        )

    def mapPartitions(
        self, f: Callable[[Iterator[T]], Iterable[U]], preservesPartitioning: bool = False
    ) -> "RDD[U]":
        """What `f` gives for an iterator over each partition."""
        return self._each(lambda rows: f(iter(rows)), preservesPartitioning)

    def mapPartitionsWithIndex(
        self, f: Callable[[int, Iterator[T]], Iterable[U]], preservesPartitioning: bool = False
    ) -> "RDD[U]":
        """As `mapPartitions`, with the partition's number as the first argument."""
        return self._then(lambda _task, partition, rows: f(partition, iter(rows)), preservesPartitioning)

    def glom(self) -> "RDD[list[T]]":
        """One list for each partition."""
        return self._each(lambda rows: [list(rows)])

    def keyBy(self, f: Callable[[T], K]) -> "RDD[tuple[K, T]]":
        """Each row as the value under the key `f(row)`."""
        return self._each(lambda rows: ((f(row), row) for row in rows))

    def keys(self: "RDD[tuple[K, V]]") -> "RDD[K]":
        """The key of each pair."""
        return self._each(lambda pairs: (pair[0] for pair in pairs))

    def values(self: "RDD[tuple[K, V]]") -> "RDD[V]":
        """The value of each pair."""
        return self._each(lambda pairs: (pair[1] for pair in pairs))

    def zipWithIndex(self) -> "RDD[tuple[T, int]]":
        """Each row with its place. It counts the rows at once."""
        starts = [0, *itertools.accumulate(self._gather(lambda rows: [count_rows(rows)]))]
        return self.mapPartitionsWithIndex(
            lambda partition, rows: zip(rows, itertools.count(starts[partition]), strict=False)
        )

    def union(self, other: "RDD[U]") -> "RDD[T | U]":
        """The rows of both. A partitioner that they share is kept."""
        sides: list[RDD[Any]] = [self, other]
        return self.context.union(sides)

    __add__ = union

    def cache(self) -> "RDD[T]":
        """Keeps all rows once an action first needs any, in memory or spilled."""
        if self._cache is None:
            count = self.getNumPartitions()
            stored = self.context._stages.shuffle(
                "cache", self._plan, routing.write_rows, max(count, 1), True
            )
            self._cache = stored, self._plan
            self._plan = Plan.of_stored(stored, decode_rows, exactly(count))
        return self

    def persist(self, storageLevel: object = None) -> "RDD[T]":
        """As `cache`. The engine chooses between memory and disk."""
        return self.cache()

    def unpersist(self, blocking: bool = False) -> "RDD[T]":
        """Frees what `cache` keeps."""
        if self._cache is not None:
            stored, self._plan = self._cache
            stored.release()
            self._cache = None
        return self

    @property
    def is_cached(self) -> bool:
        """Whether `cache` is in force."""
        return self._cache is not None

    def coalesce(self, numPartitions: int, shuffle: bool = False) -> "RDD[T]":
        """Joins neighbouring partitions, so that at most `numPartitions` remain."""
        if shuffle:
            return self.repartition(numPartitions)
        before = self.getNumPartitions()
        after = min(checked_count(numPartitions), before)
        return RDD(self.context, Plan.of_plans([self._plan], after, partial(_read_neighbours, before, after)))

    def repartition(self, numPartitions: int) -> "RDD[T]":
        """Deals the rows evenly into `numPartitions`."""
        count = checked_count(numPartitions)
        return self._shuffle("repartition", partial(routing.write_in_turn, count), count).values()

    def _shuffle(self, name: str, write: Step, count: int) -> "RDD[Any]":
        stored = self.context._stages.shuffle(name, self._plan, write, count)
        return RDD(self.context, Plan.of_stored(stored, decode_pairs, exactly(count)))

    def _placed(self, name: str, partitioner: Partitioner) -> "RDD[Any]":
        if self.partitioner == partitioner:
            return self
        placed = self._shuffle(name, partial(routing.write_by_key, partitioner), partitioner.numPartitions)
        placed.partitioner = partitioner
        return placed

    def partitionBy(
        self: "RDD[tuple[K, V]]", numPartitions: Partitions, partitionFunc: KeyFunction = portable_hash
    ) -> "RDD[tuple[K, V]]":
        """Puts each pair in partition `partitionFunc(key) % numPartitions`, or where a Partitioner says."""
        return self._placed("partitionBy", choose(numPartitions, partitionFunc, [self]))

    def _combine(self, name: str, rule: Combining, partitioner: Partitioner) -> "RDD[Any]":
        if self.partitioner == partitioner:
            return self._then(partial(merging.combine, rule), keeps_keys=True)
        early = self._then(partial(merging.combine_early, rule), keeps_keys=False)
        return early._placed(name, partitioner)._combine(name, rule.of_combiners(), partitioner)

    def combineByKey(
        self: "RDD[tuple[K, V]]",
        createCombiner: Callable[[V], U],
        mergeValue: Callable[[U, V], U],
        mergeCombiners: Callable[[U, U], U],
        numPartitions: Partitions = None,
        partitionFunc: KeyFunction = portable_hash,
    ) -> "RDD[tuple[K, U]]":
        """One combiner for each key: made from a value, fed further values, and merged with others."""
        rule = Combining(createCombiner, mergeValue, mergeCombiners)
        return self._combine("combineByKey", rule, choose(numPartitions, partitionFunc, [self]))

    def reduceByKey(
        self: "RDD[tuple[K, V]]",
        func: Callable[[V, V], V],
        numPartitions: Partitions = None,
        partitionFunc: KeyFunction = portable_hash,
    ) -> "RDD[tuple[K, V]]":
        """Folds each key's values with an associative function, before the shuffle and after it."""
        rule = Combining(None, func, func)
        return self._combine("reduceByKey", rule, choose(numPartitions, partitionFunc, [self]))

    def aggregateByKey(
        self: "RDD[tuple[K, V]]",
        zeroValue: U,
        seqFunc: Callable[[U, V], U],
        combFunc: Callable[[U, U], U],
        numPartitions: Partitions = None,
        partitionFunc: KeyFunction = portable_hash,
    ) -> "RDD[tuple[K, U]]":
        """As `combineByKey`, where each combiner starts as a copy of `zeroValue`."""

        def start(value: V) -> U:
            return seqFunc(copy.deepcopy(zeroValue), value)

        return self.combineByKey(start, seqFunc, combFunc, numPartitions, partitionFunc)

    def foldByKey(
        self: "RDD[tuple[K, V]]",
        zeroValue: V,
        func: Callable[[V, V], V],
        numPartitions: Partitions = None,
        partitionFunc: KeyFunction = portable_hash,
    ) -> "RDD[tuple[K, V]]":
        """As `aggregateByKey`, with one function."""
        return self.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)

    def distinct(self, numPartitions: Partitions = None) -> "RDD[T]":
        """One of each set of equal rows."""
        return self._as_keys().reduceByKey(lambda first, _: first, numPartitions).keys()

    def _as_keys(self) -> "RDD[Any]":
        return self._each(lambda rows: ((row, None) for row in rows))

    def _meet(
        self,
        name: str,
        read: Callable[..., Iterable[Any]],
        others: Sequence["RDD[Any]"],
        wanted: Partitions,
        function: KeyFunction = portable_hash,
    ) -> "RDD[Any]":
        """Shuffles only the sides that are not in place yet."""
        sides = self.context._own([self, *others])
        partitioner = choose(wanted, function, sides)
        plans = [side._placed(name, partitioner)._plan for side in sides]
        return RDD(self.context, Plan.of_plans(plans, partitioner.numPartitions, read), partitioner)

    def groupByKey(
        self: "RDD[tuple[K, V]]", numPartitions: Partitions = None, partitionFunc: KeyFunction = portable_hash
    ) -> "RDD[tuple[K, ResultIterable[V]]]":
        """Each key with all its values."""
        return self._meet("groupByKey", merging.group, [], numPartitions, partitionFunc)

    def groupBy(
        self,
        f: Callable[[T], K],
        numPartitions: Partitions = None,
        partitionFunc: KeyFunction = portable_hash,
    ) -> "RDD[tuple[K, ResultIterable[T]]]":
        """Each result of `f` with all the rows that give it."""
        keyed: RDD[Any] = self.keyBy(f)
        return keyed.groupByKey(numPartitions, partitionFunc)

    def cogroup(
        self: "RDD[tuple[K, V]]", other: "RDD[tuple[K, W]]", numPartitions: Partitions = None
    ) -> "RDD[tuple[K, tuple[ResultIterable[V], ResultIterable[W]]]]":
        """Each key of either side, with its values on both."""
        return self._meet("cogroup", merging.cogroup, [other], numPartitions)

    def groupWith(
        self: "RDD[tuple[K, Any]]", other: "RDD[tuple[K, Any]]", *others: "RDD[tuple[K, Any]]"
    ) -> "RDD[tuple[K, tuple[ResultIterable[Any], ...]]]":
        """As `cogroup`, for any number of sides."""
        return self._meet("groupWith", merging.cogroup, [other, *others], None)

    def join(
        self: "RDD[tuple[K, V]]", other: "RDD[tuple[K, W]]", numPartitions: Partitions = None
    ) -> "RDD[tuple[K, tuple[V, W]]]":
        """`(key, (value, other value))` for all pairs of pairs with equal keys."""
        return self._meet("join", partial(merging.join, False, False), [other], numPartitions)

    def leftOuterJoin(
        self: "RDD[tuple[K, V]]", other: "RDD[tuple[K, W]]", numPartitions: Partitions = None
    ) -> "RDD[tuple[K, tuple[V, W | None]]]":
        """As `join`, and a pair of this side without a match gets None."""
        return self._meet("leftOuterJoin", partial(merging.join, True, False), [other], numPartitions)

    def rightOuterJoin(
        self: "RDD[tuple[K, V]]", other: "RDD[tuple[K, W]]", numPartitions: Partitions = None
    ) -> "RDD[tuple[K, tuple[V | None, W]]]":
        """As `join`, and a pair of the other side without a match gets None."""
        return self._meet("rightOuterJoin", partial(merging.join, False, True), [other], numPartitions)

    def fullOuterJoin(
        self: "RDD[tuple[K, V]]", other: "RDD[tuple[K, W]]", numPartitions: Partitions = None
    ) -> "RDD[tuple[K, tuple[V | None, W | None]]]":
        """As `join`, and a pair of either side without a match gets None."""
        return self._meet("fullOuterJoin", partial(merging.join, True, True), [other], numPartitions)

    def subtractByKey(
        self: "RDD[tuple[K, V]]", other: "RDD[tuple[K, Any]]", numPartitions: Partitions = None
    ) -> "RDD[tuple[K, V]]":
        """The pairs whose key the other side lacks."""
        return self.cogroup(other, numPartitions).flatMapValues(lambda sides: () if sides[1] else sides[0])

    def subtract(self, other: "RDD[T]", numPartitions: Partitions = None) -> "RDD[T]":
        """The rows that the other side lacks."""
        return self._as_keys().subtractByKey(other._as_keys(), numPartitions).keys()

    def intersection(self, other: "RDD[T]") -> "RDD[T]":
        """One of each row that both sides have."""
        return self._as_keys().cogroup(other._as_keys()).filter(lambda group: all(group[1])).keys()

    def repartitionAndSortWithinPartitions(
        self: "RDD[tuple[K, V]]",
        numPartitions: Partitions = None,
        partitionFunc: KeyFunction = portable_hash,
        ascending: bool = True,
        keyfunc: Callable[[K], Any] | None = None,
    ) -> "RDD[tuple[K, V]]":
        """As `partitionBy`, with each partition sorted by key."""
        placed = self.partitionBy(numPartitions, partitionFunc)
        return placed._then(partial(sort_by_key, ascending, keyfunc), keeps_keys=True)

    def sortByKey(
        self: "RDD[tuple[K, V]]",
        ascending: bool = True,
        numPartitions: int | None = None,
        keyfunc: Callable[[K], Any] | None = None,
    ) -> "RDD[tuple[K, V]]":
        """Ranges of keys in order, each of them sorted. It samples the keys at once."""
        count = choose(numPartitions, portable_hash, [self]).numPartitions
        sort = partial(sort_by_key, ascending, keyfunc)
        if count == 1:
            return (self.coalesce(1) if self.getNumPartitions() > 1 else self)._then(sort, keeps_keys=True)
        ranged = self.partitioner
        if (
            numPartitions is None
            and isinstance(ranged, RangePartitioner)
            and ranged.follows(ascending, keyfunc)
        ):
            return self._then(sort, keeps_keys=True)
        bounds = sample_bounds(self, count, _SORT_SAMPLES_PER_PARTITION * count, keyfunc)
        if bounds is None:
            return self
        ranges = implied(count, KeyRanges(bounds, ascending, keyfunc))
        return self._placed("sortByKey", ranges)._then(sort, keeps_keys=True)

    def sortBy(
        self, keyfunc: Callable[[T], Any], ascending: bool = True, numPartitions: int | None = None
    ) -> "RDD[T]":
        """The rows in the order of `keyfunc`."""
        keyed: RDD[Any] = self.keyBy(keyfunc)
        return keyed.sortByKey(ascending, numPartitions).values()
