"""The last step of a task, which gives its rows to the engine. All of this runs in a worker."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from croupier.keyed.chunks import Packer, encode_lines
from croupier.keyed.memory import Gauge
from croupier.keyed.partitioners import PLAIN_KEYS, Partitioner, portable_hash
from croupier.keyed.task import Task

Pairs = Iterable[tuple[Any, Any]]

# Few enough to stay in the processor's cache, and enough to make chunks worth their overhead.
_LEAST_ROWS_HELD = 8192
_ROWS_HELD_PER_PARTITION = 256


def _deal(pairs: Pairs, partitioner: Partitioner, buckets: defaultdict[int, list[Any]]) -> None:
    count, function = partitioner.numPartitions, partitioner.partitionFunc
    plain = PLAIN_KEYS if function is portable_hash else ()
    for key, value in pairs:
        bucket = buckets[(hash(key) if type(key) in plain else function(key)) % count]
        bucket.append(key)
        bucket.append(value)


def write_by_key(partitioner: Partitioner, task: Task, _: int, pairs: Pairs) -> tuple[()]:
    """Sends each pair to its partition, in the form that `decode_pairs` reads."""
    buckets: defaultdict[int, list[Any]] = defaultdict(list)
    packer = Packer(items_per_row=2)
    gauge = Gauge(task.memory)

    def flush() -> None:
        while buckets:
            partition, items = buckets.popitem()
            if not hasattr(partition, "__index__"):
                raise TypeError(f"partitionFunc must return a whole number, not a {type(partition).__name__}")
            task.write(operator.index(partition), packer.pack(items))

    enough = max(_LEAST_ROWS_HELD, _ROWS_HELD_PER_PARTITION * partitioner.numPartitions)
    for run in gauge.runs(pairs):
        _deal(run, partitioner, buckets)
        if gauge.is_full() or gauge.rows >= enough:
            flush()
            gauge.emptied()
    flush()
    return ()


def write_rows(task: Task, partition: int, rows: Iterable[Any]) -> tuple[()]:
    task.write(partition, Packer().pack(rows))
    return ()


def write_lines(task: Task, partition: int, rows: Iterable[Any]) -> tuple[()]:
    task.write(partition, encode_lines(rows))
    return ()


def write_in_turn(count: int, task: Task, partition: int, rows: Iterable[Any]) -> tuple[()]:
    """Deals rows evenly, as the values of pairs whose keys are their partitions."""
    turns = itertools.islice(itertools.cycle(range(count)), partition % count, None)
    return write_by_key(Partitioner(count), task, partition, zip(turns, rows, strict=False))
