"""Results do not depend on memory, and memory does not depend on the data."""

import json
import operator

import pytest
from keyed_scripts import command, output_of

import croupier

ROWS = 60_000


def skewed(context):
    """A third of the rows have one key, and most other keys come twice."""
    return context.range(ROWS, numSlices=2).map(
        lambda n: ("hot" if n % 3 == 0 else f"k{n % (ROWS // 2)}", f"{n:60}")
    )


def few(context):
    return context.parallelize([("hot", 1), ("hot", 2), ("k1", 3), ("alone", 4)], 2)


@pytest.mark.parametrize(
    "operation",
    [
        lambda sc: skewed(sc).reduceByKey(max, 1),
        lambda sc: skewed(sc).combineByKey(lambda v: [v], lambda a, v: a.append(v) or a, operator.iadd, 2),
        lambda sc: skewed(sc).groupByKey(1),
        lambda sc: skewed(sc).groupByKey(1).mapValues(lambda values: (len(values), min(values), max(values))),
        lambda sc: skewed(sc).fullOuterJoin(few(sc), 1),
        lambda sc: few(sc).leftOuterJoin(skewed(sc), 2),
        lambda sc: skewed(sc).groupWith(few(sc), skewed(sc)),
    ],
)
def test_spilling_changes_only_the_order_of_keys(sc, cramped, operation):
    def by_key(context):
        return [sorted(part, key=operator.itemgetter(0)) for part in operation(context).glom().collect()]

    assert by_key(cramped) == by_key(sc)


@pytest.mark.parametrize("ascending", [True, False])
def test_a_spilled_sort_is_stable(cramped, ascending):
    expected = sorted(skewed(cramped).collect(), key=operator.itemgetter(0), reverse=not ascending)
    assert skewed(cramped).sortByKey(ascending, 1).collect() == expected


def test_keys_that_no_hash_can_part_still_finish(cramped):
    colliding = cramped.range(40).map(lambda n: (n % 4 * (2**61 - 1), bytes(300_000)))
    assert colliding.reduceByKey(operator.add, 1).values().map(len).collect() == [3_000_000] * 4


def test_a_spill_that_fails_names_the_directory(tmp_path):
    (tmp_path / "spill").mkdir()
    session = croupier.Session(temp_dir=tmp_path / "spill", conf={"spark.croupier.engineMemory": "4m"})
    placed = session.parallelize(range(ROWS), 1).map(lambda n: (n, n))
    (tmp_path / "spill").rmdir()
    with pytest.raises(OSError, match="spill"):
        placed.sortByKey().count()


# Each would need over 400 MiB for one table.
LARGE_JOBS = {
    "many keys": (
        "rows.map(lambda n: (f'{n:300}', 1)).reduceByKey(lambda a, b: a + b, 1).count()",
        1_000_000,
    ),
    "one key": ("rows.map(lambda n: (0, f'{n:400}')).join(sc.parallelize([(0, 0)]), 1).count()", 1_000_000),
    "large rows": ("sc.range(500).map(lambda n: (-n, os.urandom(2**20))).sortByKey(True, 1).count()", 500),
}


@pytest.mark.parametrize("name", LARGE_JOBS)
def test_all_processes_together_stay_within_the_limit(name):
    job, expected = LARGE_JOBS[name]
    script = command(f"""
        import os, psutil
        sc = croupier.Session(memory="256m", threads=2).sparkContext
        rows = sc.range(1_000_000)
        answer = {job}
        everyone = [psutil.Process(), *psutil.Process().children(recursive=True)]
        status = [line.split() for process in everyone for line in open(f"/proc/{{process.pid}}/status")]
        print([answer, [int(line[1]) >> 10 for line in status if line[0] == "VmHWM:"]])
    """)
    answer, peaks = json.loads(output_of(script))
    assert answer == expected
    assert sum(peaks) < 256, peaks
