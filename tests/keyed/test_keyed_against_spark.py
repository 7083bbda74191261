"""Each script runs on PySpark and on Croupier, and must give the same rows in the same partitions."""

import dataclasses
import datetime
import enum
import gzip
import operator
import uuid
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

import pytest
from pyspark.sql import SparkSession

import croupier

SCRIPTS = []


def script(function):
    SCRIPTS.append(function)
    return function


def layout(rdd):
    """By repr, which tells 1 from 1.0 and from True."""
    return repr(rdd.glom().collect())


def words(sc):
    return sc.parallelize([(f"word{n * n % 23}", n) for n in range(60)], 2)


def others(sc):
    return sc.parallelize([(f"word{n % 7}", -n) for n in range(10)] + [(None, 0)], 1)


@script
def slices(sc, _):
    shapes = [(list(range(10)), 3), (list(range(5000)), 3), (range(3, 40, 3), 3), ([1], 2), ("abc", None)]
    return [sc.parallelize(rows, count).glom().map(len).collect() for rows, count in shapes]


@script
def keys_of_every_kind(sc, _):
    @dataclasses.dataclass(frozen=True)
    class Place:
        name: str
        floor: int

    suit = enum.Enum("Suit", "HEARTS SPADES")
    point = namedtuple("Point", "x y")
    keys = [
        *[None, True, 0, -1, -7, 2**61, -(2**70), 0.5, -0.0, 1e300, float("inf"), 3 + 4j],
        *["", "a", "straße", "日本語", "🂡 ace", "x" * 100, b"", b"\xff\x00"],
        *[(), (None,), ("a", 1), (("a", None), (2.5, b"b")), point("p", -1), frozenset({"a", "b"})],
        *[Decimal("1.10"), Fraction(1, 3), uuid.UUID(int=77), Place("hall", 2), *suit],
        *[datetime.date(2024, 2, 29), datetime.datetime(2024, 1, 2, 3), datetime.timedelta(3)],
    ]
    numbered = sc.parallelize(list(enumerate(keys)), 1).map(lambda pair: pair[::-1])
    return numbered.partitionBy(7).values().glom().collect()


@script
def equal_keys_meet(sc, _):
    keys = [1, 1.0, True, Decimal(1), (1, "a"), (1.0, "a"), 0.0, -0.0, False, "1", b"1"]
    return layout(sc.parallelize([(key, 1) for key in keys], 2).reduceByKey(operator.add, 3))


@script
def users_partitioner(sc, _):
    def by_hash(key):
        return -hash(key[4:])

    placed = words(sc).partitionBy(3, by_hash)
    return layout(placed), layout(placed.reduceByKey(max, 3, by_hash)), layout(placed.reduceByKey(max))


@script
def narrow_steps(sc, _):
    rows = words(sc).filter(lambda pair: pair[1] % 3).mapValues(str).flatMapValues(list)
    rows = rows.flatMap(lambda pair: pair).zipWithIndex().union(others(sc).keys().keyBy(repr))
    return layout(rows.mapPartitionsWithIndex(lambda n, part: ((n, row) for row in part)).coalesce(2))


@script
def combining(sc, _):
    lists = words(sc).combineByKey(lambda v: [v], lambda held, v: [*held, v], operator.add, 3)
    return layout(lists), layout(words(sc).aggregateByKey([], lambda a, v: a.append(v) or a, operator.iadd))


@script
def grouping(sc, _):
    return layout(words(sc).groupByKey().mapValues(lambda values: (len(values), list(values))))


@script
def cogrouping(sc, _):
    def listed(sides):
        return [list(side) for side in sides]

    three = words(sc).groupWith(others(sc), others(sc).mapValues(abs))
    return layout(words(sc).cogroup(others(sc), 2).mapValues(listed)), layout(three.mapValues(listed))


@script
def joins(sc, _):
    left, right = words(sc), others(sc)
    outer = left.leftOuterJoin(right, 2), left.rightOuterJoin(right, 2), left.fullOuterJoin(right, 2)
    return [layout(joined) for joined in (left.join(right), *outer)]


@script
def partition_counts_and_partitioners(sc, _):
    a, b, c = words(sc).partitionBy(4), others(sc).partitionBy(4), others(sc).partitionBy(3)
    results = [
        *[a.join(b), a.join(c), a.join(others(sc)), a.groupWith(b, c), a.union(b), a.union(c)],
        *[a.map(tuple), a.mapValues(str), a.filter(bool), a.flatMapValues(range), a.keys(), a.glom()],
        *[a.groupByKey(), a.reduceByKey(max, 2), a.distinct(), a.coalesce(9), a.repartition(5)],
    ]
    return [(r.getNumPartitions(), r.partitioner is None, r.partitioner == a.partitioner) for r in results]


@script
def join_in_place(sc, _):
    return layout(words(sc).partitionBy(2).fullOuterJoin(others(sc).partitionBy(2)))


@script
def sorting(sc, _):
    pairs = sc.parallelize([(n * 7919 % 1009, n) for n in range(1500)], 2)
    return layout(pairs.sortByKey(numPartitions=3)), layout(pairs.sortByKey(False))


@script
def sorting_by_a_function(sc, _):
    into_one = words(sc).sortBy(lambda pair: pair[0][-1], False, 1)
    return layout(into_one), words(sc).sortByKey(keyfunc=lambda key: key[::-1]).collect()


@script
def set_operations(sc, _):
    a, b = sc.parallelize([1, 2, 2, 3, 3, 4], 1), sc.parallelize([3, 4, 5], 1)
    return layout(a.distinct(2)), layout(a.subtract(b)), layout(a.intersection(b))


@script
def actions(sc, _):
    pairs = words(sc)
    values = pairs.values()
    return [
        *[pairs.count(), pairs.take(33), pairs.first(), dict(pairs.countByKey()), pairs.collectAsMap()],
        *[
            values.sum(),
            values.fold(1, operator.add),
            values.max(key=str),
            values.top(3),
            pairs.lookup("word1"),
        ],
    ]


@script
def functions_are_captured_by_the_next_shuffle(sc, _):
    pairs = sc.parallelize([(1, 0)], 1)
    for step in (1, 10):
        pairs = pairs.mapValues(lambda v: v + step).map(tuple).reduceByKey(max)  # noqa: B023
    return pairs.collect()


@script
def text_splits(sc, folder):
    lines = ["\ufefffirst", "", "ünï\x0c\u2028", *(f"line {n}" * (n % 4) for n in range(40)), "last"]
    endings = ["\n", "\r\n", "\r"]
    (folder / "mixed").write_bytes(
        "".join(line + endings[n % 3] for n, line in enumerate(lines)).encode()[:-1]
    )
    (folder / "empty").touch()
    (folder / "packed.gz").write_bytes(gzip.compress(b"a\nb\n" * 50))
    several = ",".join(str(folder / name) for name in ("packed.gz", "empty"))
    return [
        layout(sc.textFile(str(folder / "mixed"), 9)),
        layout(sc.textFile(str(folder / "mix*"), use_unicode=False)),
        layout(sc.textFile(several, 3)),
    ]


@script
def saved_text(sc, folder):
    rows = sc.parallelize([("é", 1), ("é", None), (2, 0.5)], 1).partitionBy(3)
    rows.union(sc.parallelize(["text", b"bytes"], 1)).saveAsTextFile(str(folder / "out"))
    return {file.name: file.read_bytes() for file in (folder / "out").iterdir() if file.name[0] != "."}


@script
def rows_of_a_data_frame(sc, _):
    session = sc._session if isinstance(sc, croupier.SparkContext) else SparkSession.active()
    frame = session.sql("SELECT id, id % 5 AS k FROM range(20)").repartition(3, "k")
    return frame.rdd.map(lambda row: (row.k, row["id"])).glom().map(sorted).collect()


@pytest.mark.parametrize("run", SCRIPTS, ids=lambda run: run.__name__)
def test_script_agrees_with_pyspark(run, sc, spark, tmp_path_factory):
    assert run(sc, tmp_path_factory.mktemp("ours")) == run(
        spark.sparkContext, tmp_path_factory.mktemp("spark")
    )
