"""Spells names, values and options for the engine, so that none is ever read as anything else."""

import datetime
import decimal
import math
import os
import re
from collections.abc import Iterable
from typing import Any

Path = str | os.PathLike[str]

_NAME_PART = re.compile(r"`((?:[^`]|``)*)`|([^.`]+)")


def quote(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {type(name).__name__}")
    return "`" + name.replace("`", "``") + "`"


def name_parts(name: str) -> list[str]:
    """As in Spark, dots separate parts, except in backquotes. Any other text is one name."""
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {type(name).__name__}")
    parts = list(_NAME_PART.finditer(name))
    if not parts or ".".join(part[0] for part in parts) != name:
        return [name]
    return [part[2] or part[1].replace("``", "`") for part in parts]


def quote_path(name: str) -> str:
    return ".".join(map(quote, name_parts(name)))


def literal(value: Any) -> str:
    """A Python value in SQL, with the type that PySpark's `lit` gives it."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):
        return f"{float(value)!r}D" if math.isfinite(value) else f"CAST('{float(value)}' AS DOUBLE)"
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("\0", "\\u0000") + "'"
    if isinstance(value, bytes | bytearray):
        return f"X'{value.hex().upper()}'"
    if isinstance(value, decimal.Decimal) and value.is_finite():
        return f"{value:f}BD"
    if isinstance(value, datetime.datetime):
        return f"TIMESTAMP '{value.astimezone(datetime.timezone.utc).isoformat(' ')}'"  # noqa: UP017
    if isinstance(value, datetime.date):
        return f"DATE '{value.isoformat()}'"
    if isinstance(value, datetime.timedelta):
        sign, size = "-" if value.days < 0 else "", abs(value)
        clock = (datetime.datetime.min + size).time()
        return f"INTERVAL '{sign}{size.days} {clock}' DAY TO SECOND"
    if type(value).__module__ == "numpy" and value.ndim == 0:
        return literal(value.item())
    raise TypeError(f"{value!r} cannot be a literal")


def option(value: object) -> str:
    """An option's value as the command would get it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    text = os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else str(value)
    if "\0" in text:
        raise ValueError(f"{text!r} has a null character")
    return text


def path(value: Path) -> str:
    text = option(os.fspath(value))
    if not text:
        raise ValueError("the path is empty")
    return text


def flatten(arguments: Iterable[Any]) -> list[Any]:
    """PySpark takes `f(a, b)` and `f([a, b])` alike."""
    return [item for each in arguments for item in (each if isinstance(each, list | tuple | set) else [each])]
