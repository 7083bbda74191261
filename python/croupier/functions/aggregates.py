"""Aggregates and window functions."""

from typing import Any

from croupier.column import Column, ColumnOrName, as_column, as_columns, call
from croupier.functions import _make

count = _make.of_one("count")
sum = _make.of_one("sum")
avg = mean = _make.of_one("avg")
min = _make.of_one("min")
max = _make.of_one("max")
stddev = std = _make.of_one("stddev")
stddev_samp = _make.of_one("stddev_samp")
stddev_pop = _make.of_one("stddev_pop")
variance = _make.of_one("variance")
var_samp = _make.of_one("var_samp")
var_pop = _make.of_one("var_pop")
collect_list = array_agg = _make.of_one("collect_list")
collect_set = _make.of_one("collect_set")
count_if = _make.of_one("count_if")
bool_and = _make.of_one("bool_and")
every = _make.of_one("every")
bool_or = _make.of_one("bool_or")
some = _make.of_one("some")
grouping = _make.of_one("grouping")
grouping_id = _make.of_many("grouping_id")
row_number = _make.of_none("row_number")
rank = _make.of_none("rank")
dense_rank = _make.of_none("dense_rank")
percent_rank = _make.of_none("percent_rank")
cume_dist = _make.of_none("cume_dist")


def count_distinct(col: ColumnOrName, *cols: ColumnOrName) -> Column:
    """The number of distinct values, or combinations, that have no null."""
    return Column(f"count(DISTINCT {', '.join(each._sql for each in as_columns([col, *cols]))})")


def sum_distinct(col: ColumnOrName) -> Column:
    """The sum of the distinct values."""
    return Column(f"sum(DISTINCT {as_column(col)._sql})")


countDistinct, sumDistinct = count_distinct, sum_distinct


def first(col: ColumnOrName, ignorenulls: bool = False) -> Column:
    """The first value of a group or a frame."""
    return Column(f"first({as_column(col)._sql}{' IGNORE NULLS' if ignorenulls else ''})")


def last(col: ColumnOrName, ignorenulls: bool = False) -> Column:
    """The last value of a group or a frame."""
    return Column(f"last({as_column(col)._sql}{' IGNORE NULLS' if ignorenulls else ''})")


def first_value(col: ColumnOrName, ignoreNulls: bool | Column | None = None) -> Column:
    """The first value of a group or a frame."""
    return call("first_value", as_column(col), *_make.optional(ignoreNulls))


def last_value(col: ColumnOrName, ignoreNulls: bool | Column | None = None) -> Column:
    """The last value of a group or a frame."""
    return call("last_value", as_column(col), *_make.optional(ignoreNulls))


def any_value(col: ColumnOrName, ignoreNulls: bool | Column | None = None) -> Column:
    """Some value of a group or a frame."""
    return call("any_value", as_column(col), *_make.optional(ignoreNulls))


def lag(col: ColumnOrName, offset: int = 1, default: Any = None) -> Column:
    """The value `offset` rows before, or `default` where the window has no such row."""
    return call("lag", as_column(col), offset, default)


def lead(col: ColumnOrName, offset: int = 1, default: Any = None) -> Column:
    """The value `offset` rows after, or `default` where the window has no such row."""
    return call("lead", as_column(col), offset, default)


def ntile(n: int) -> Column:
    """In which of `n` equal parts of its window the row is, from 1."""
    return call("ntile", n)
