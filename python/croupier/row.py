"""The rows that `collect` gives."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any


class Row(tuple[Any, ...]):
    """A tuple whose values also have names: `row.age`, `row["age"]` and `row[1]` are the same.

    `Row(name="Ann", age=3)` makes one. `Row("name", "age")` makes a template, to be called with values.
    """

    __slots__ = ()
    __fields__: list[str]

    def __new__(cls, *values: Any, **named: Any) -> Row:
        if values and named:
            raise TypeError("a Row takes values by position or by name, not both")
        return _named_row(tuple(named), named.values()) if named else tuple.__new__(cls, values)

    def __call__(self, *values: Any) -> Row:
        if len(values) > len(self):
            raise ValueError(f"{self!r} has {len(self)} fields, and got {len(values)} values")
        return _named_row(tuple(self), values)

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        """The values by name. With `recursive`, the rows inside become dicts too."""
        return dict(zip(self.__fields__, map(_plain, self) if recursive else self, strict=False))

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return tuple.__getitem__(self, key)
        if key not in getattr(self, "__fields__", ()):
            raise ValueError(f"{self!r} has no field {key!r}")
        return tuple.__getitem__(self, self.__fields__.index(key))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in getattr(type(self), "__fields__", ()):
            raise AttributeError(name)
        return self[name]

    def __contains__(self, item: object) -> bool:
        return item in self.__fields__ if hasattr(self, "__fields__") else tuple.__contains__(self, item)

    def __reduce__(self) -> tuple[Any, ...]:
        if hasattr(self, "__fields__"):
            return _named_row, (tuple(self.__fields__), tuple(self))
        return Row, tuple(self)

    def __repr__(self) -> str:
        if not hasattr(self, "__fields__"):
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join(f'{k}={v!r}' for k, v in zip(self.__fields__, self, strict=False))})"


@functools.lru_cache(maxsize=1024)
def row_class(names: tuple[str, ...]) -> type[Row]:
    """The names live in a class, so that a row costs no more than a tuple."""
    return type("Row", (Row,), {"__slots__": (), "__fields__": list(names)})


def _named_row(names: tuple[str, ...], values: Iterable[Any]) -> Row:
    return tuple.__new__(row_class(names), values)


def _plain(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(True)
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value
