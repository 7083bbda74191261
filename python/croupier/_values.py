"""What the native module calls to turn stored numbers into Python's dates, decimals and rows."""

import datetime
import decimal
import functools
import itertools
from collections.abc import Callable
from typing import Any

from croupier.row import Row, row_class

EPOCH = datetime.datetime(1970, 1, 1)
MICROS = 10**6


def make_rows(names: tuple[str, ...], columns: list[list[Any]], count: int) -> list[Row]:
    values = zip(*columns, strict=True) if columns else itertools.repeat((), count)
    return list(map(functools.partial(tuple.__new__, row_class(names)), values))


def _reader(kind: str, scale: int) -> Callable[[Any], Any]:
    def span(count: int) -> datetime.timedelta:
        return datetime.timedelta(microseconds=count * MICROS // 10**scale)

    # As in PySpark, an instant becomes the time of this machine, without a zone.
    def instant(count: int) -> datetime.datetime:
        seconds, micros = divmod(count * MICROS // 10**scale, MICROS)
        return datetime.datetime.fromtimestamp(seconds).replace(microsecond=micros)

    def number(stored: int | bytes) -> decimal.Decimal:
        digits = stored if isinstance(stored, int) else int.from_bytes(stored, "little", signed=True)
        return decimal.Decimal(f"{digits}e{-scale}")

    first_day = EPOCH.toordinal()
    readers: dict[str, Callable[[Any], Any]] = {
        "decimal": number,
        "instant": instant,
        "duration": span,
        "timestamp": lambda count: EPOCH + span(count),
        "date32": lambda days: datetime.date.fromordinal(first_day + days),
        "date64": lambda millis: datetime.date.fromordinal(first_day + millis // 86_400_000),
        "time32": lambda count: (EPOCH + span(count)).time(),
        "time64": lambda count: (EPOCH + span(count)).time(),
        "month_interval": int,
    }
    if kind not in readers:
        raise TypeError(f"Python has no type for {kind} values; use toArrow()")
    return readers[kind]


def from_stored(kind: str, scale: int, values: list[Any]) -> list[Any]:
    """`scale` is the digits that a decimal, or a count of seconds, has after its point."""
    read = _reader(kind, scale)
    return [None if value is None else read(value) for value in values]
