"""What a task can ask of the engine. All of this runs in a worker."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any

from croupier.keyed import channel
from croupier.keyed.channel import Channel
from croupier.keyed.chunks import Decoder, Packer, decode_rows


class Task:
    def __init__(self, engine: Channel, inputs: Sequence[int], memory: int) -> None:
        """`inputs` are the ids of what the stage may read. `memory` is the bytes that its rows may fill."""
        self.memory = memory
        self.has_spilled = False
        self._engine = engine
        self._inputs = inputs
        self._streams = count()
        self._spilled = count()
        self._spill_packer = Packer()

    def read(self, stored: int, partition: int, decode: Decoder) -> Iterator[Any]:
        def runs() -> Iterator[Iterable[Any]]:
            self._engine.send(channel.OPEN, first=self._inputs.index(stored), second=partition)
            stream = next(self._streams)
            while chunks := self._engine.ask(channel.NEXT, stream):
                yield from decode(chunks)

        return chain.from_iterable(runs())

    def write(self, partition: int, chunks: Iterable[tuple[bytes, int]]) -> None:
        for chunk, rows in chunks:
            self._engine.send(channel.ROWS, chunk, partition, rows)

    def spill(self, rows: Iterable[Any]) -> list[int]:
        """Parks rows on disk until the task ends, and returns the numbers of their chunks."""
        self.has_spilled = True
        numbers = []
        for chunk, _ in self._spill_packer.pack(rows):
            self._engine.send(channel.SPILL, chunk)
            numbers.append(next(self._spilled))
        return numbers

    def unspill(self, numbers: Iterable[int]) -> Iterator[Any]:
        return chain.from_iterable(
            run for number in numbers for run in decode_rows(self._engine.ask(channel.UNSPILL, number))
        )


# Gives the rows of a partition.
Reader = Callable[[Task, int], Iterable[Any]]
# Turns the rows of a partition into others.
Step = Callable[[Task, int, Iterable[Any]], Iterable[Any]]
