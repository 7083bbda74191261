"""Rows as the chunks of bytes that the engine moves, and back. Chunks stay readable when they are joined."""

import functools
import io
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import FunctionType
from typing import Any

import cloudpickle

# Turns joined chunks into runs of rows.
Decoder = Callable[[bytes], Iterable[Iterable[Any]]]

_CHUNK_BYTES = 1 << 17
_MOST_CHUNK_ROWS = 4096


@functools.cache
def _check_importable(module: str) -> None:
    package = module.partition(".")[0]
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
    is_found = package == "__main__" or any(finder.find_spec(package, None) for finder in finders)
    if not is_found and module in sys.modules:
        cloudpickle.register_pickle_by_value(sys.modules[module])


class _CallersPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType) and isinstance(value.__module__, str):
            _check_importable(value.__module__)
        return super().reducer_override(value)


def dump_for_worker(value: Any) -> bytes:
    """Also sends the code of modules that a worker could not import, such as those loaded by path."""
    stream = io.BytesIO()
    _CallersPickler(stream).dump(value)
    return stream.getvalue()


class Packer:
    """Pickles rows in runs, whose length it fits to the size of the rows before."""

    def __init__(self, items_per_row: int = 1, dump: Callable[[Any], bytes] = cloudpickle.dumps) -> None:
        self._dump = dump
        self._width = items_per_row
        self._rows = 1

    def pack(self, items: Iterable[Any]) -> Iterator[tuple[bytes, int]]:
        """Each chunk, with its number of rows."""
        items = iter(items)
        while run := list(islice(items, self._rows * self._width)):
            chunk = self._dump(run)
            rows = len(run) // self._width
            self._rows = max(1, min(rows * _CHUNK_BYTES // len(chunk), 4 * self._rows, _MOST_CHUNK_ROWS))
            yield chunk, rows


def decode_rows(chunks: bytes) -> Iterator[list[Any]]:
    stream = io.BytesIO(chunks)
    while stream.tell() < len(chunks):
        yield pickle.load(stream)


def decode_pairs(chunks: bytes) -> Iterator[Iterable[tuple[Any, Any]]]:
    """A shuffle holds keys and values in turn, which pickles faster than a tuple for each pair."""
    for run in decode_rows(chunks):
        items = iter(run)
        yield zip(items, items, strict=False)


def decode_byte_lines(text: bytes) -> list[list[bytes]]:
    return [text.splitlines()]


def decode_lines(text: bytes) -> list[list[str]]:
    # str.splitlines would also end lines at form feeds and at Unicode's separators.
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return [text[:-1].decode().split("\n")]


def encode_lines(rows: Iterable[Any]) -> Iterator[tuple[bytes, int]]:
    """As `Packer.pack`, for a text file."""
    lines: list[bytes] = []
    size = 0
    for row in rows:
        # As in PySpark, half of a surrogate pair is an error.
        line = row if isinstance(row, bytes) else (row if isinstance(row, str) else str(row)).encode()
        lines.append(line)
        size += len(line) + 1
        if size >= _CHUNK_BYTES:
            yield b"\n".join(lines) + b"\n", len(lines)
            lines.clear()
            size = 0
    if lines:
        yield b"\n".join(lines) + b"\n", len(lines)
