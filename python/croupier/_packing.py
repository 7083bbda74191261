"""Lays Python's values out as Arrow's buffers, for `createDataFrame`."""

import array
import datetime
import decimal
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from croupier import _native, _text
from croupier import types as t
from croupier._inference import fields_of
from croupier._values import EPOCH, MICROS

_BATCH_ROWS = 8192
_MICROSECOND = datetime.timedelta(microseconds=1)
_DIGITS = bytes.maketrans(b"\0\1", b"01")

# The length, the buffers and the children.
Packed = tuple[int, list[bytes | None], list["Packed"]]


def _instant(value: datetime.datetime) -> int:
    return round(value.replace(microsecond=0).timestamp()) * MICROS + value.microsecond


# For each type: the Python classes that it takes, its code in `array`, and what makes a value that number.
_NUMBERS: dict[t.DataType, tuple[Any, str, Callable[[Any], Any] | None]] = {
    t.ByteType(): (int, "b", None),
    t.ShortType(): (int, "h", None),
    t.IntegerType(): (int, "i", None),
    t.LongType(): (int, "q", None),
    t.FloatType(): (float | int, "f", None),
    t.DoubleType(): (float | int, "d", None),
    t.DateType(): (datetime.date, "i", lambda value: value.toordinal() - EPOCH.toordinal()),
    t.TimestampType(): (datetime.datetime, "q", _instant),
    t.TimestampNTZType(): (
        datetime.datetime,
        "q",
        lambda v: (v.replace(tzinfo=None) - EPOCH) // _MICROSECOND,
    ),
    t.DayTimeIntervalType(): (datetime.timedelta, "q", lambda value: value // _MICROSECOND),
}


def pack_table(rows: Sequence[Any], schema: t.StructType, splits: int) -> _native.Table:
    batches = (
        _pack_struct(rows[first : first + _BATCH_ROWS], schema, "")
        for first in range(0, len(rows), _BATCH_ROWS)
    )
    return _native.unpack_table([(field.name, field.dataType._ddl()) for field in schema], batches, splits)


def _bits(flags: Sequence[bool]) -> bytes:
    return int(b"0" + bytes(flags).translate(_DIGITS)[::-1], 2).to_bytes(len(flags) // 8 + 1, "little")


def _validity(values: Sequence[Any]) -> bytes | None:
    flags = [value is not None for value in values]
    return None if all(flags) else _bits(flags)


def _offsets(values: Sequence[Any]) -> bytes:
    sizes = (len(value) if value else 0 for value in values)
    return array.array("i", itertools.accumulate(sizes, initial=0)).tobytes()


def _check(values: Sequence[Any], classes: Any, kind: t.DataType, column: str) -> None:
    for each in set(map(type, values)) - {type(None)}:
        if not issubclass(each, classes):
            value = next(value for value in values if type(value) is each)
            raise TypeError(f"column {column}: {value!r} is a {each.__name__}, not a {kind.simpleString()}")


def _pack_struct(rows: Sequence[Any], schema: t.StructType, path: str) -> Packed:
    children = []
    for field, values in zip(schema, fields_of(rows, schema.names), strict=True):
        if not field.nullable and any(v is None and r is not None for v, r in zip(values, rows, strict=True)):
            raise ValueError(f"column {path}{field.name}: it is not nullable, and has a None")
        children.append(_pack(values, field.dataType, path + field.name))
    return len(rows), [_validity(rows)], children


def _pack(values: Sequence[Any], kind: t.DataType, column: str) -> Packed:
    if isinstance(kind, t.StructType):
        return _pack_struct(values, kind, column + ".")
    children = []
    if isinstance(kind, t.ArrayType):
        _check(values, list | tuple, kind, column)
        children = [_pack([item for value in values if value for item in value], kind.elementType, column)]
    elif isinstance(kind, t.MapType):
        _check(values, Mapping, kind, column)
        entry = t.StructType().add("key", kind.keyType, nullable=False).add("value", kind.valueType)
        children = [_pack_struct([pair for v in values if v for pair in v.items()], entry, column + ".")]
    elif isinstance(kind, t.NullType):
        _check(values, (), kind, column)
        return len(values), [None], []
    try:
        buffers = [_offsets(values)] if children else _flat_buffers(values, kind, column)
    except (OverflowError, decimal.InvalidOperation) as error:
        raise ValueError(f"column {column}: a value does not fit {kind.simpleString()}") from error
    return len(values), [_validity(values), *buffers], children


def _flat_buffers(values: Sequence[Any], kind: t.DataType, column: str) -> list[bytes]:
    if isinstance(kind, t.StringType):
        texts = (v if v is None or isinstance(v, str) else _text.option(v) for v in values)
        values = [text.encode() if text else b"" for text in texts]
    if isinstance(kind, t.StringType | t.BinaryType):
        _check(values, bytes | bytearray, kind, column)
        return [_offsets(values), b"".join(filter(None, values))]
    if isinstance(kind, t.BooleanType):
        _check(values, bool, kind, column)
        return [_bits([value is True for value in values])]
    if isinstance(kind, t.DecimalType):
        _check(values, decimal.Decimal | int, kind, column)
        context = decimal.Context(kind.precision, decimal.ROUND_HALF_UP)
        step = decimal.Decimal(1).scaleb(-kind.scale)
        digits = (int(context.quantize(value or 0, step).scaleb(kind.scale, context)) for value in values)
        return [b"".join(number.to_bytes(16, "little", signed=True) for number in digits)]
    if kind not in _NUMBERS:
        raise TypeError(
            f"column {column}: Python's values cannot fill a {kind.simpleString()}; use Arrow data"
        )
    classes, code, convert = _NUMBERS[kind]
    _check(values, classes, kind, column)
    if convert is not None:
        values = [None if value is None else convert(value) for value in values]
    return [array.array(code, [0 if value is None else value for value in values]).tobytes()]
