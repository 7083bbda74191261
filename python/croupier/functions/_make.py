"""Makes the functions whose arguments follow a common pattern."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from croupier.column import Column, ColumnOrName, as_column, as_columns, call

_F = TypeVar("_F", bound=Callable[..., Column])


class OfOne(Protocol):
    def __call__(self, col: ColumnOrName) -> Column: ...


class OfMany(Protocol):
    def __call__(self, *cols: ColumnOrName | Sequence[ColumnOrName]) -> Column: ...


def argument(value: Any) -> Any:
    """A str names a column, and any other value stands for itself."""
    return as_column(value) if isinstance(value, str) else value


def optional(*values: Any) -> list[Any]:
    return [value for value in values if value is not None]


def _named(function: _F, name: str) -> _F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Spark's `{name}`."
    return function


def of_none(name: str) -> Callable[[], Column]:
    return _named(lambda: call(name), name)


def of_one(name: str) -> OfOne:
    def function(col: ColumnOrName) -> Column:
        return call(name, as_column(col))

    return _named(function, name)


def of_two(name: str) -> Callable[[Any, Any], Column]:
    return _named(lambda col1, col2: call(name, argument(col1), argument(col2)), name)


def of_three(name: str) -> Callable[[Any, Any, Any], Column]:
    return _named(lambda col1, col2, col3: call(name, argument(col1), argument(col2), argument(col3)), name)


def with_value(name: str) -> Callable[[ColumnOrName, Any], Column]:
    """The second argument stands for itself, even if it is a str."""
    return _named(lambda col, value: call(name, as_column(col), value), name)


def of_many(name: str) -> OfMany:
    def function(*cols: ColumnOrName | Sequence[ColumnOrName]) -> Column:
        return call(name, *as_columns(cols))

    return _named(function, name)
