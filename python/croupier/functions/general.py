"""Columns, literals, conditions, sort keys and hints."""

from __future__ import annotations

import random as _random
from typing import TYPE_CHECKING, Any

from croupier import _native, _text
from croupier.column import Column, ColumnOrName, as_column, as_value, call
from croupier.functions import _make

if TYPE_CHECKING:
    from croupier.dataframe import DataFrame

spark_partition_id = _make.of_none("spark_partition_id")
monotonically_increasing_id = _make.of_none("monotonically_increasing_id")
isnan = _make.of_one("isnan")
nullifzero = _make.of_one("nullifzero")
zeroifnull = _make.of_one("zeroifnull")
typeof = _make.of_one("typeof")
nvl = _make.of_two("nvl")
ifnull = _make.of_two("ifnull")
nullif = _make.of_two("nullif")
nanvl = _make.of_two("nanvl")
equal_null = _make.of_two("equal_null")
nvl2 = _make.of_three("nvl2")
coalesce = _make.of_many("coalesce")
greatest = _make.of_many("greatest")
least = _make.of_many("least")
hash = _make.of_many("hash")


def col(col: str) -> Column:
    """The column of this name. A dot starts a field, unless the name is in backquotes."""
    return as_column(col)


column = col


def lit(col: Any) -> Column:
    """A constant."""
    return as_value(col)


def expr(str: str) -> Column:
    """An expression in Spark SQL, which may end with an alias."""
    sql, names = _native.split_item(str)
    # The line break ends a comment.
    return Column(sql + "\n", "other", names=tuple(names))


def call_function(funcName: str, *cols: ColumnOrName) -> Column:
    """Any function of Spark SQL, by its name."""
    return call(_text.quote(funcName), *map(as_column, cols))


def when(condition: Column, value: Any) -> Column:
    """`value` where `condition` holds. Go on with `.when` and `.otherwise`."""
    return Column("CASE END", "case").when(condition, value)


def isnull(col: ColumnOrName) -> Column:
    """Whether the value is null."""
    return as_column(col).isNull()


def isnotnull(col: ColumnOrName) -> Column:
    """Whether the value is not null."""
    return as_column(col).isNotNull()


def rand(seed: int | None = None) -> Column:
    """A number from 0 up to 1. With a seed, a partition gets the numbers that Spark gives it."""
    return call("rand", _random.SystemRandom().getrandbits(63) if seed is None else seed)


def randn(seed: int | None = None) -> Column:
    """A number from the standard normal distribution."""
    return call("randn", _random.SystemRandom().getrandbits(63) if seed is None else seed)


def raise_error(errMsg: Column | str) -> Column:
    """Fails the query with this message."""
    return call("raise_error", errMsg)


def broadcast(df: DataFrame) -> DataFrame:
    """Marks the side of a join that every task should hold whole."""
    return df.hint("broadcast")


def asc(col: ColumnOrName) -> Column:
    """A sort key: ascending, with nulls first."""
    return as_column(col).asc()


def desc(col: ColumnOrName) -> Column:
    """A sort key: descending, with nulls last."""
    return as_column(col).desc()


def asc_nulls_last(col: ColumnOrName) -> Column:
    """A sort key: ascending, with nulls last."""
    return as_column(col).asc_nulls_last()


def desc_nulls_first(col: ColumnOrName) -> Column:
    """A sort key: descending, with nulls first."""
    return as_column(col).desc_nulls_first()


asc_nulls_first, desc_nulls_last = asc, desc
