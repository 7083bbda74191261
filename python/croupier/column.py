"""Expressions over a DataFrame's columns. They are Spark SQL, which the engine checks and types."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from croupier import _text, types

if TYPE_CHECKING:
    from croupier.window import WindowSpec

# Operators of one family follow each other without parentheses, so that a long chain does not nest.
_FAMILIES = {"+": "sum", "-": "sum", "*": "product", "/": "product", "%": "product", "AND": "and", "OR": "or"}


def _infix(operator: str, reflected: bool = False) -> Callable[[Column, Any], Column]:
    def apply(self: Column, other: Any) -> Column:
        left, right = (as_value(other), self) if reflected else (self, as_value(other))
        family = _FAMILIES.get(operator, "other")
        continues = operator in _FAMILIES and left._family == family
        return Column(f"{left._sql if continues else left._operand} {operator} {right._operand}", family)

    return apply


def _ordered(order: str) -> Callable[[Column], Column]:
    def apply(self: Column) -> Column:
        return Column(self._sql, self._family, order=order)

    apply.__doc__ = f"This column as a sort key: {order}."
    return apply


class Column:
    """An expression, as `col`, `lit`, `df["name"]` and the functions make them.

    Use `&`, `|` and `~` in place of `and`, `or` and `not`.
    """

    def __init__(self, sql: str, family: str = "", *, names: tuple[str, ...] = (), order: str = "") -> None:
        self._sql = sql
        self._family = family  # of its outermost operator; empty if it needs no parentheses
        self._names = names
        self._order = order

    @property
    def _operand(self) -> str:
        return f"({self._sql})" if self._family else self._sql

    @property
    def _item(self) -> str:
        """As in a select list."""
        names = ", ".join(map(_text.quote, self._names))
        return f"{self._sql} AS ({names})" if len(self._names) > 1 else self._sql + (names and f" AS {names}")

    @property
    def _sort_key(self) -> str:
        return f"{self._sql} {self._order}"

    __add__, __radd__ = _infix("+"), _infix("+", reflected=True)
    __sub__, __rsub__ = _infix("-"), _infix("-", reflected=True)
    __mul__, __rmul__ = _infix("*"), _infix("*", reflected=True)
    __truediv__, __rtruediv__ = _infix("/"), _infix("/", reflected=True)
    __mod__, __rmod__ = _infix("%"), _infix("%", reflected=True)
    __and__, __rand__ = _infix("AND"), _infix("AND")
    __or__, __ror__ = _infix("OR"), _infix("OR")
    __lt__, __le__, __gt__, __ge__ = _infix("<"), _infix("<="), _infix(">"), _infix(">=")
    eqNullSafe = _infix("<=>")
    bitwiseAND, bitwiseOR, bitwiseXOR = _infix("&"), _infix("|"), _infix("^")

    asc, desc = _ordered("ASC"), _ordered("DESC")
    asc_nulls_first, asc_nulls_last = _ordered("ASC NULLS FIRST"), _ordered("ASC NULLS LAST")
    desc_nulls_first, desc_nulls_last = _ordered("DESC NULLS FIRST"), _ordered("DESC NULLS LAST")

    def __eq__(self, other: Any) -> Column:  # type: ignore[override]
        return _infix("=")(self, other)

    def __ne__(self, other: Any) -> Column:  # type: ignore[override]
        return ~(self == other)

    def __neg__(self) -> Column:
        return call("negative", self)

    def __invert__(self) -> Column:
        return Column(f"NOT {self._operand}", "other")

    def __pow__(self, other: Any) -> Column:
        return call("power", self, other)

    def __rpow__(self, other: Any) -> Column:
        return call("power", other, self)

    def alias(self, *alias: str) -> Column:
        """Names the result. `explode` of a map and `posexplode` take several names."""
        return Column(self._sql, self._family, names=alias)

    name = alias

    def cast(self, dataType: types.DataType | str) -> Column:
        """Converts to a type, such as "bigint". A value that does not convert is an error."""
        return Column(f"CAST({self._sql} AS {types._parse(dataType)._ddl()})", names=self._names)

    astype = cast

    def try_cast(self, dataType: types.DataType | str) -> Column:
        """As `cast`, but a value that does not convert becomes null."""
        return Column(f"TRY_{self.cast(dataType)._sql}", names=self._names)

    def isNull(self) -> Column:
        """Whether the value is null."""
        return Column(f"{self._operand} IS NULL", "other")

    def isNotNull(self) -> Column:
        """Whether the value is not null."""
        return Column(f"{self._operand} IS NOT NULL", "other")

    def isNaN(self) -> Column:
        """Whether the value is NaN."""
        return call("isnan", self)

    def isin(self, *cols: Any) -> Column:
        """Whether the value is one of these."""
        values = ", ".join(as_value(value)._sql for value in _text.flatten(cols))
        return Column(f"{self._operand} IN ({values})", "other") if values else Column("false")

    def between(self, lowerBound: Any, upperBound: Any) -> Column:
        """Whether the value is within the bounds, both included."""
        return (self >= lowerBound) & (self <= upperBound)

    def like(self, other: str) -> Column:
        """Whether the text matches a pattern with `%` and `_`."""
        return _infix("LIKE")(self, other)

    def ilike(self, other: str) -> Column:
        """As `like`, whatever the case."""
        return _infix("ILIKE")(self, other)

    def rlike(self, other: str) -> Column:
        """Whether some of the text matches a regular expression."""
        return _infix("RLIKE")(self, other)

    def contains(self, other: Any) -> Column:
        """Whether the text has `other` in it."""
        return call("contains", self, other)

    def startswith(self, other: Any) -> Column:
        """Whether the text starts with `other`."""
        return call("startswith", self, other)

    def endswith(self, other: Any) -> Column:
        """Whether the text ends with `other`."""
        return call("endswith", self, other)

    def substr(self, startPos: int | Column, length: int | Column) -> Column:
        """Part of the text. Positions count from 1."""
        return call("substr", self, startPos, length)

    def getItem(self, key: Any) -> Column:
        """An element of an array, counted from 0, the value of a map's key, or a struct's field."""
        return Column(f"{self._operand}[{as_value(key)._sql}]")

    def getField(self, name: str) -> Column:
        """A field of a struct."""
        return Column(f"({self._sql}).{_text.quote(name)}")

    def when(self, condition: Column, value: Any) -> Column:
        """Adds a branch to `functions.when`."""
        if not isinstance(condition, Column):
            raise TypeError(f"the condition must be a Column, not {type(condition).__name__}")
        return Column(f"{self._branches()} WHEN {condition._sql} THEN {as_value(value)._sql} END", "case")

    def otherwise(self, value: Any) -> Column:
        """Ends `functions.when` with the value for all other rows, which is otherwise null."""
        return Column(f"{self._branches()} ELSE {as_value(value)._sql} END")

    def _branches(self) -> str:
        if self._family != "case":
            raise ValueError("when and otherwise can only follow when")
        return self._sql.removesuffix(" END")

    def over(self, window: WindowSpec) -> Column:
        """Computes this aggregate or window function for each row's window."""
        return Column(f"{self._sql} OVER ({window._sql})", names=self._names)

    def __getitem__(self, key: Any) -> Column:
        return self.substr(key.start, key.stop) if isinstance(key, slice) else self.getItem(key)

    def __getattr__(self, name: str) -> Column:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.getField(name)

    def __bool__(self) -> NoReturn:
        raise ValueError("a Column has no truth value; use &, | and ~, with parentheses around comparisons")

    def __iter__(self) -> NoReturn:
        raise TypeError("a Column is not iterable")

    def __repr__(self) -> str:
        return f"Column<{self._item!r}>"


ColumnOrName = Column | str


def as_value(value: Any) -> Column:
    """Anything but a Column is a literal."""
    if isinstance(value, Column):
        return value
    if isinstance(value, list | tuple):
        return call("array", *value)
    text = _text.literal(value)
    return Column(text, "other" if text.startswith(("-", "INTERVAL")) else "")


def as_column(column: ColumnOrName) -> Column:
    """A str is a column's name."""
    if isinstance(column, Column):
        return column
    if not isinstance(column, str):
        raise TypeError(f"expected a Column or a column's name, not {type(column).__name__}")
    if column == "*":
        return Column("*")
    return Column(_text.quote_path(column[:-2]) + ".*" if column.endswith(".*") else _text.quote_path(column))


def as_columns(columns: Any) -> list[Column]:
    return [as_column(column) for column in _text.flatten(columns)]


def call(function: str, *arguments: Any) -> Column:
    """An argument that is not a Column is a literal."""
    return Column(f"{function}({', '.join(as_value(argument)._sql for argument in arguments)})")
