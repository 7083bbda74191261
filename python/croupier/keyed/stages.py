"""Has the engine run a plan as a stage, with a worker for each of its threads."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from croupier._native import ChunkEngine, Chunks, WorkerTasks
from croupier.keyed import routing
from croupier.keyed.chunks import Packer, decode_rows, dump_for_worker
from croupier.keyed.failures import unpack_failure
from croupier.keyed.plan import Plan, Stored
from croupier.keyed.pool import POOL, Frozen, make_program
from croupier.keyed.task import Step

T = TypeVar("T")


class Stages:
    def __init__(self, engine: ChunkEngine) -> None:
        self.engine = engine
        self._lock = threading.RLock()

    def store(self, count: int, partitions: Iterable[Iterable[Any]]) -> Chunks:
        """Keeps rows of this process, in memory or spilled."""
        packer = Packer(dump=dump_for_worker)
        chunks = ((place, chunk) for place, rows in enumerate(partitions) for chunk, _ in packer.pack(rows))
        return self.engine.store(count, chunks)

    def shuffle(self, name: str, plan: Plan, write: Step, count: int, is_cache: bool = False) -> Stored:
        """`write` sends a task's rows to the `count` new partitions. It runs when they are first needed."""
        function, inputs, tasks = plan.then(write).freeze(), plan.inputs, range(plan.count())
        run = partial(self._run, function, inputs, tasks, lambda stage: stage.shuffle(name, count))
        return Stored(run, inputs, is_cache)

    def collect(self, plan: Plan, partitions: Sequence[int] | None = None) -> Iterator[Any]:
        function = plan.then(routing.write_rows).freeze()
        tasks = range(plan.count()) if partitions is None else partitions
        chunks = self._run(function, plan.inputs, tasks, WorkerTasks.collect)
        chunks.reverse()
        # Each chunk is let go as soon as it has become objects.
        return chain.from_iterable(run for _ in range(len(chunks)) for run in decode_rows(chunks.pop()))

    def save_text(self, plan: Plan, path: str, codec: str) -> None:
        function = plan.then(routing.write_lines).freeze()
        self._run(function, plan.inputs, range(plan.count()), lambda stage: stage.save_text(path, codec))

    def _run(
        self,
        function: Frozen,
        inputs: Iterable[Stored],
        partitions: Sequence[int],
        consume: Callable[[WorkerTasks], T],
    ) -> T:
        ordered = sorted(inputs, key=lambda stored: stored.id)
        with self._lock:
            chunks = [stored.chunks() for stored in ordered]
            program = make_program(function, [stored.id for stored in ordered])
            stage = None
            try:
                with POOL.lend(min(self.engine.threads, len(partitions))) as workers:
                    sockets = [worker.connection.fileno() for worker in workers]
                    stage = self.engine.tasks(program, chunks, list(partitions), sockets)
                    return consume(stage)
            except Exception:
                if stage is None or not stage.raised:
                    raise
        # Raised out here, so that the engine's own error does not become its context.
        raise unpack_failure(stage.raised)
