"""The Spark types of Python values, as PySpark's `createDataFrame` finds them."""

import datetime
import decimal
from collections.abc import Mapping, Sequence
from typing import Any

from croupier import types as t

# A subclass comes before its base.
_TYPES: dict[Any, t.DataType] = {
    bool: t.BooleanType(),
    int: t.LongType(),
    float: t.DoubleType(),
    str: t.StringType(),
    bytes | bytearray: t.BinaryType(),
    decimal.Decimal: t.DecimalType(38, 18),
    datetime.datetime: t.TimestampType(),
    datetime.date: t.DateType(),
    datetime.timedelta: t.DayTimeIntervalType(),
}


def names_of(row: Any) -> Sequence[str] | None:
    """None for a row whose values have only positions."""
    if isinstance(row, Mapping):
        return sorted(row)
    if type(row) in (tuple, list):
        return None
    if isinstance(row, tuple | list):
        return getattr(row, "__fields__", None) or getattr(row, "_fields", None)
    raise TypeError(f"a row must be a tuple, a list, a dict or a Row, not {type(row).__name__}")


def fields_of(rows: Sequence[Any], names: Sequence[str]) -> list[Sequence[Any]]:
    """The values of each field. Dicts are read by name, and anything else by position."""

    def values(row: Any) -> Sequence[Any]:
        if row is None or isinstance(row, Mapping):
            return [row.get(name) if row else None for name in names]
        names_of(row)  # refuses what is no row
        if len(row) != len(names):
            raise ValueError(f"{row!r} does not have one value for each of {', '.join(names)}")
        return row

    if not set(map(type, rows)) <= {tuple, list} or set(map(len, rows)) != {len(names)}:
        rows = [values(row) for row in rows]
    return list(zip(*rows, strict=True)) if rows else [[] for _ in names]


def infer_struct(rows: Sequence[Any], path: str = "") -> t.StructType:
    names = names_of(rows[0])
    if names is None:
        names = [f"_{position + 1}" for position in range(len(rows[0]))]
    elif isinstance(rows[0], Mapping):
        names = list(dict.fromkeys(name for row in rows for name in names_of(row) or ()))
    columns = zip(names, fields_of(rows, names), strict=True)
    return t.StructType([t.StructField(name, _infer(values, path + name)) for name, values in columns])


def _infer(values: Sequence[Any], column: str) -> t.DataType:
    classes = set(map(type, values)) - {type(None)}
    if not classes:
        return t.NullType()
    if all(issubclass(each, list) for each in classes):
        return t.ArrayType(_infer([item for value in values if value for item in value], column))
    if all(issubclass(each, Mapping) for each in classes):
        keys = _infer([key for value in values if value for key in value], column)
        items = _infer([item for value in values if value for item in value.values()], column)
        return t.MapType(t.StringType() if keys == t.NullType() else keys, items)
    if all(issubclass(each, tuple) for each in classes):
        return infer_struct([value for value in values if value is not None], column + ".")
    found = {
        next((kind for base, kind in _TYPES.items() if issubclass(each, base)), None) for each in classes
    }
    if None not in found and t.StringType() in found:
        return t.StringType()
    if len(found) == 1 and (kind := found.pop()):
        return kind
    listed = " and ".join(sorted(each.__name__ for each in classes))
    raise TypeError(f"column {column}: no type suits its {listed} values; convert them, or give a schema")
