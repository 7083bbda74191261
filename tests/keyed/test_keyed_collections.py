"""What PySpark cannot show: partitioners, what is read and shuffled, and bad arguments."""

import ast
import importlib.util
import itertools
import operator
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from keyed_scripts import command, output_of

from croupier import HashPartitioner, Partitioner, RangePartitioner

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class Log:
    """Lines that workers append to a file."""

    def __init__(self, path):
        self.path = path
        path.touch()

    def partitions_of(self, rdd):
        path = self.path

        def note(partition, rows):
            with open(path, "a") as file:
                print(partition, file=file)
            return rows

        return rdd.mapPartitionsWithIndex(note, preservesPartitioning=True)

    def take(self):
        lines = sorted(map(int, self.path.read_text().split()))
        self.path.write_text("")
        return lines


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "log")


@pytest.fixture
def pairs(sc):
    return sc.parallelize([(f"k{n % 40:02}", n) for n in range(400)], 3)


@pytest.mark.parametrize("kind", ["hash", "range", "function"])
@pytest.mark.parametrize(
    "operation",
    [
        lambda rdd: rdd.reduceByKey(operator.add),
        lambda rdd: rdd.groupByKey(),
        lambda rdd: rdd.mapValues(abs).filter(bool).join(rdd.reduceByKey(max)),
        lambda rdd: rdd.groupWith(rdd, rdd),
        lambda rdd: rdd.partitionBy(rdd.partitioner),
    ],
)
def test_a_known_partitioner_means_no_shuffle_and_lookup_reads_one_partition(pairs, log, kind, operation):
    partitioner = {
        "hash": 5,
        "range": RangePartitioner(5, pairs),
        "function": Partitioner(5, lambda k: int(k[1:])),
    }
    placed = pairs.partitionBy(partitioner[kind])
    result = operation(log.partitions_of(placed))
    assert result.partitioner == placed.partitioner
    assert result.lookup("k07")
    # A shuffle would have read all five.
    assert set(log.take()) == {placed.partitioner("k07")}


def test_a_join_shuffles_only_the_side_that_is_not_in_place(pairs, log):
    placed = log.partitions_of(pairs.partitionBy(HashPartitioner(6)))
    assert placed.join(pairs.reduceByKey(max, 2)).lookup("k01") == [(n, 361) for n in range(1, 400, 40)]
    assert len(log.take()) == 1


def test_lookup_after_a_sort_reads_one_partition(pairs, log):
    assert log.partitions_of(pairs.sortByKey(False, 4)).lookup("k39") == list(range(39, 400, 40))
    assert log.take() == [0]


def test_shuffles_and_caches_are_computed_once(pairs, log):
    shuffled, cached = log.partitions_of(pairs).groupByKey(), log.partitions_of(pairs).cache()
    for rdd, count in (shuffled, 40), (cached, 400):
        assert [rdd.count(), rdd.map(repr).count()] == [count, count]
        assert log.take() == [0, 1, 2]
    assert cached.unpersist().count() == 400
    assert log.take() == [0, 1, 2]


def test_take_stops_early(sc, log):
    endless = log.partitions_of(sc.parallelize(range(8), 8).flatMap(itertools.count))
    assert endless.take(3) == [0, 1, 2]
    assert log.take() == [0]


@pytest.mark.parametrize("ascending", [True, False])
def test_ranges_are_ordered_and_balanced(sc, ascending):
    pairs = sc.range(30_000, numSlices=3).map(lambda n: (n * n, n))
    parts = (
        pairs.partitionBy(RangePartitioner(10, pairs, ascending))
        .sortByKey(ascending)
        .values()
        .glom()
        .collect()
    )
    assert list(itertools.chain(*parts)) == sorted(range(30_000), reverse=not ascending)
    assert len(parts) == 10
    assert all(2700 < len(part) < 3300 for part in parts)


def test_repartition_deals_evenly(sc):
    parts = sc.range(1000, numSlices=3).repartition(8).glom().collect()
    assert sorted(itertools.chain(*parts)) == list(range(1000))
    assert all(123 <= len(part) <= 127 for part in parts)


def test_more_partitions_than_the_shuffle_has_groups(sc):
    placed = sc.range(3000).map(lambda n: (n, n)).partitionBy(1500)
    assert placed.values().glom().collect() == [[n, n + 1500] for n in range(1500)]


def test_collections_without_rows(sc, pairs):
    for empty in sc.emptyRDD(), sc.parallelize([], 3):
        assert empty.isEmpty()
        assert (
            empty.sortByKey().collect() == empty.reduceByKey(max).collect() == empty.cache().collect() == []
        )
        assert empty.partitionBy(RangePartitioner(4, empty)).glom().collect() == [[]] * 4
        assert empty.rightOuterJoin(pairs).count() == 400
        with pytest.raises(ValueError, match="empty"):
            empty.reduce(max)


def test_keys_whose_hash_is_an_address_meet(sc):
    keyed = sc.range(400, numSlices=8).map(lambda n: ((frozenset({None, n % 2}), type(n)), 1))
    counts = keyed.reduceByKey(operator.add, 16)
    assert counts.values().collect() == [200, 200]
    assert counts.lookup((frozenset({None, 1}), int)) == [200]


def test_code_from_a_module_that_was_loaded_by_its_path(sc, tmp_path, monkeypatch):
    (tmp_path / "shapes.py").write_text("class Square:\n    side = 3\ndef area(of): return of.side**2")
    spec = importlib.util.spec_from_file_location("shapes", tmp_path / "shapes.py")
    shapes = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "shapes", shapes)
    spec.loader.exec_module(shapes)
    assert sc.parallelize([shapes.Square()]).repartition(2).map(shapes.area).collect() == [9]


def test_long_lineages(sc):
    shuffled = union = sc.parallelize([(0, 0)], 1)
    for step in range(400):
        shuffled = shuffled.map(lambda pair: (pair[0], pair[1] + 1)).reduceByKey(max)
        union = union.union(sc.parallelize([(0, step)], 1))
    assert shuffled.collect() == [(0, 400)]
    assert union.count() == 401


def test_threads_may_share_a_session(pairs):
    reduced = pairs.reduceByKey(operator.add)
    with ThreadPoolExecutor(4) as threads:
        sums = list(threads.map(lambda n: reduced.values().map(lambda v: v * n).sum(), range(8)))
    assert sums == [sum(range(400)) * n for n in range(8)]


def test_bad_arguments_are_named(sc, pairs, cramped):
    for call, error, words in [
        (lambda: pairs.partitionBy(0), ValueError, "numPartitions must be between 1 and 100,000"),
        (lambda: pairs.groupByKey(2.5), TypeError, "numPartitions must be a whole number"),
        (lambda: sc.parallelize([], -1), ValueError, "numSlices"),
        (lambda: pairs.partitionBy(2, 5), TypeError, "partitionFunc must be a function"),
        (lambda: pairs.partitionBy(2, lambda key: 0.5).count(), TypeError, "must return a whole number"),
        (lambda: pairs.join([1]), TypeError, "expected an RDD"),
        (lambda: pairs.join(cramped.emptyRDD()), ValueError, "different sessions"),
        (lambda: pairs.values().groupByKey().count(), TypeError, "cannot unpack"),
        (lambda: pairs.keyBy(list).groupByKey().count(), TypeError, "unhashable"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_placement_does_not_depend_on_the_callers_hash_seed():
    script = command("""
        placed = croupier.Session().parallelize([(key, 1) for key in ("a", "b", ("c", b"d"))]).partitionBy(50)
        print([(n, key) for n, keys in enumerate(placed.keys().glom().collect()) for key in keys])
        print(placed.lookup("b"), croupier.portable_hash("a"))
    """)
    seedless = output_of([sys.executable, "-c", "print(hash('a'))"], PYTHONHASHSEED="0")
    (output,) = {output_of(script, PYTHONHASHSEED=seed) for seed in ("0", "77", "random")}
    assert output.endswith(f"[1] {seedless}")


def test_the_ratings_example(tmp_path):
    output_of([sys.executable, EXAMPLES / "ratings.py", tmp_path, "20000"])
    expected = Counter(
        int(line.split("::")[1]) for line in (tmp_path / "ratings.dat").read_text().splitlines()
    )
    parts = {}
    for name, count in ("hash", 100), ("range", 10):
        files = sorted((tmp_path / name).glob("part-*"))
        assert [file.name for file in files] == [f"part-{n:05}" for n in range(count)]
        parts[name] = [dict(map(ast.literal_eval, file.read_text().splitlines())) for file in files]
        assert sorted(itertools.chain(*(part.items() for part in parts[name]))) == sorted(expected.items())
    assert all(movie % 100 == n for n, part in enumerate(parts["hash"]) for movie in part)
    assert all(max(low) < min(high) for low, high in itertools.pairwise(parts["range"]))
