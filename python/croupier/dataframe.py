"""DataFrames, with PySpark's names and meanings. Each method adds a step to the engine's plan."""

from __future__ import annotations

import functools
import numbers
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, overload

from croupier import _native, _text, types
from croupier._actions import Actions
from croupier.column import Column, ColumnOrName, as_column, as_columns, as_value, call
from croupier.functions import expr, when

Columns = ColumnOrName | Sequence[ColumnOrName]
_Partitioning = _native.Frame.Partitioning


class DataFrame(Actions):
    """A query. Each step is checked at once, and nothing runs before an action such as `collect` or a write.

    It has `__arrow_c_stream__`, so pyarrow, Polars, pandas and DuckDB take it directly.
    """

    def _with(self, frame: _native.Frame) -> DataFrame:
        return DataFrame(frame, self._session)

    @overload
    def __getitem__(self, item: str | int) -> Column: ...
    @overload
    def __getitem__(self, item: Column | list[Any] | tuple[Any, ...]) -> DataFrame: ...
    def __getitem__(self, item: Any) -> Column | DataFrame:
        """A name or a position gives this DataFrame's own column, a list selects, and a condition filters."""
        if isinstance(item, Column):
            return self.filter(item)
        if isinstance(item, list | tuple):
            return self.select(*item)
        if isinstance(item, int):
            return Column(self._frame.references()[item])
        if item == "*":
            return Column(", ".join(self._frame.references()))
        return Column(self._frame.reference(_text.name_parts(item)))

    def __getattr__(self, name: str) -> Column:
        if name.startswith("__") or name == "_frame" or name not in self.columns:
            raise AttributeError(
                f"Croupier's DataFrame has no method {name!r}, and this one has no such column"
            )
        return Column(self._frame.reference([name]))

    def select(self, *cols: Columns) -> DataFrame:
        """These columns and expressions."""
        return self._with(self._frame.select([column._item for column in as_columns(cols)]))

    def selectExpr(self, *expressions: str | Sequence[str]) -> DataFrame:
        """These expressions of Spark SQL."""
        return self.select([expr(text) for text in _text.flatten(expressions)])

    def filter(self, condition: Column | str) -> DataFrame:
        """The rows for which a Column, or a condition in Spark SQL, is true."""
        text = condition if isinstance(condition, str) else as_column(condition)._sql
        return self._with(self._frame.filter(text))

    where = filter

    def withColumn(self, colName: str, col: Column) -> DataFrame:
        """Adds a column, or replaces the one of that name."""
        return self.withColumns({colName: col})

    def withColumns(self, colsMap: Mapping[str, Column]) -> DataFrame:
        """Adds or replaces several columns at once."""
        for name, column in colsMap.items():
            if not isinstance(column, Column):
                raise TypeError(f"{name} must be a Column, not {type(column).__name__}; use lit() or col()")
        return self._with(self._frame.with_columns([col.alias(name)._item for name, col in colsMap.items()]))

    def withColumnRenamed(self, existing: str, new: str) -> DataFrame:
        """Renames a column, if it is there."""
        return self.withColumnsRenamed({existing: new})

    def withColumnsRenamed(self, colsMap: Mapping[str, str]) -> DataFrame:
        """Renames several columns, one after another."""
        names = self.columns
        for existing, new in colsMap.items():
            names = [new if name.lower() == existing.lower() else name for name in names]
        return self.toDF(*names)

    def toDF(self, *cols: str) -> DataFrame:
        """Gives all columns new names."""
        return self._with(self._frame.rename(cols))

    def drop(self, *cols: ColumnOrName) -> DataFrame:
        """Leaves out these columns, if they are there."""
        names = [each for each in cols if isinstance(each, str)]
        references = [as_column(each)._sql for each in cols if not isinstance(each, str)]
        return self._with(self._frame.drop(names, references))

    def alias(self, alias: str) -> DataFrame:
        """Lets its columns be named as `alias.column`, as the sides of a self-join need."""
        return self._with(self._frame.alias(alias))

    def join(self, other: DataFrame, on: Columns | None = None, how: str | None = None) -> DataFrame:
        """Joins on common columns, which then come once, or on conditions.

        `how` is "inner", "cross", "left", "right", "full", "semi" or "anti", in any of Spark's spellings.
        """
        keys = [] if on is None else _text.flatten([on])
        condition = ""
        if not all(isinstance(key, str) for key in keys):
            condition, keys = functools.reduce(operator.and_, as_columns(keys))._sql, []
        return self._with(self._frame.join(_frame_of(other), how or "inner", condition, keys))

    def crossJoin(self, other: DataFrame) -> DataFrame:
        """Each row with each row of `other`."""
        return self.join(other, how="cross")

    def hint(self, name: str, *parameters: int | Columns) -> DataFrame:
        """A join hint, such as "broadcast" or "merge", or a partitioning hint, such as "rebalance"."""
        count, keys = _count_and_keys(parameters)
        return self._with(self._frame.hint(name, count, [key._sort_key for key in keys]))

    def groupBy(self, *cols: int | Columns) -> GroupedData:
        """Groups the rows for `agg` or `count`."""
        return GroupedData(self, self._keys(cols), "")

    groupby = groupBy

    def rollup(self, *cols: int | Columns) -> GroupedData:
        """Groups by all these columns, by all but the last, and so on down to none."""
        return GroupedData(self, self._keys(cols), "ROLLUP")

    def cube(self, *cols: int | Columns) -> GroupedData:
        """Groups by each combination of these columns."""
        return GroupedData(self, self._keys(cols), "CUBE")

    def agg(self, *exprs: Column | Mapping[str, str]) -> DataFrame:
        """Aggregates all rows into one."""
        return self.groupBy().agg(*exprs)

    def distinct(self) -> DataFrame:
        """Each different row once."""
        return self.dropDuplicates()

    def dropDuplicates(self, subset: Sequence[str] | None = None) -> DataFrame:
        """One row for each value of these columns, or of all."""
        return self._with(self._frame.drop_duplicates(None if subset is None else _text.flatten([subset])))

    drop_duplicates = dropDuplicates

    def union(self, other: DataFrame) -> DataFrame:
        """The rows of both, duplicates included. Columns match by position."""
        return self._with(self._frame.combine("UNION ALL", _frame_of(other)))

    unionAll = union

    def unionByName(self, other: DataFrame, allowMissingColumns: bool = False) -> DataFrame:
        """As `union`, but columns match by name. Missing ones are an error, or null if that is allowed."""
        sides = [{name.lower(): side[at] for at, name in enumerate(side.columns)} for side in (self, other)]
        if len(sides[0]) != len(self.columns) or len(sides[1]) != len(other.columns):
            raise ValueError("unionByName needs columns with different names")
        if not allowMissingColumns and (lone := sides[0].keys() ^ sides[1].keys()):
            raise ValueError(f"only one side has the column {min(lone)!r}; pass allowMissingColumns=True")
        names = self.columns + [name for name in other.columns if name.lower() not in sides[0]]
        left, right = ([as_value(side.get(name.lower())).alias(name) for name in names] for side in sides)
        return self.select(left).union(other.select(right))

    def intersect(self, other: DataFrame) -> DataFrame:
        """The distinct rows that both have."""
        return self._with(self._frame.combine("INTERSECT", _frame_of(other)))

    def subtract(self, other: DataFrame) -> DataFrame:
        """The distinct rows that `other` lacks."""
        return self._with(self._frame.combine("EXCEPT", _frame_of(other)))

    def orderBy(self, *cols: int | Columns, ascending: bool | Sequence[bool] = True) -> DataFrame:
        """Sorts all rows."""
        return self._with(self._frame.sort(self._sort_keys(cols, ascending), True))

    sort = orderBy

    def sortWithinPartitions(
        self, *cols: int | Columns, ascending: bool | Sequence[bool] = True
    ) -> DataFrame:
        """Sorts each partition, with no shuffle."""
        return self._with(self._frame.sort(self._sort_keys(cols, ascending), False))

    def limit(self, num: int) -> DataFrame:
        """The first `num` rows."""
        return self._with(self._frame.limit(num, 0))

    def offset(self, num: int) -> DataFrame:
        """All but the first `num` rows."""
        return self._with(self._frame.limit(None, num))

    def repartition(self, numPartitions: int | Columns, *cols: Columns) -> DataFrame:
        """Puts each row in the partition that Spark's hash of `cols` gives it, or deals rows in turn."""
        count, keys = _count_and_keys([numPartitions, *cols])
        return self._with(self._frame.repartition(_Partitioning.HASH, count, [key._sql for key in keys]))

    def repartitionByRange(self, numPartitions: int | Columns, *cols: Columns) -> DataFrame:
        """Partitions into ordered, balanced ranges of `cols`."""
        count, keys = _count_and_keys([numPartitions, *cols])
        return self._with(
            self._frame.repartition(_Partitioning.RANGE, count, [key._sort_key for key in keys])
        )

    def coalesce(self, numPartitions: int) -> DataFrame:
        """Merges neighbouring partitions down to this many, with no shuffle."""
        return self._with(self._frame.repartition(_Partitioning.COALESCE, numPartitions, []))

    def cache(self) -> DataFrame:
        """Keeps the rows once an action has computed them, in memory or spilled, for later queries."""
        self._frame.cached = True
        return self

    def persist(self, storageLevel: object = None) -> DataFrame:
        """As `cache`, whatever the level."""
        return self.cache()

    def unpersist(self, blocking: bool = False) -> DataFrame:
        """Lets the cached rows go."""
        self._frame.cached = False
        return self

    @property
    def is_cached(self) -> bool:
        """Whether `cache` is in force."""
        return self._frame.cached

    def dropna(self, how: str = "any", thresh: int | None = None, subset: Columns | None = None) -> DataFrame:
        """Leaves out rows with any, or only, nulls and NaN, or with fewer than `thresh` other values."""
        if how not in ("any", "all"):
            raise ValueError(f"how must be 'any' or 'all', not {how!r}")
        columns = as_columns([subset]) if subset is not None else list(map(Column, self._frame.references()))
        counts = [
            when(_without_nan(column, field.dataType).isNull(), 0).otherwise(1)
            for column, field in zip(columns, self.select(columns).schema, strict=True)
        ]
        least = thresh if thresh is not None else len(columns) if how == "any" else 1
        return self.filter(sum(counts, as_value(0)) >= least)

    def fillna(self, value: Any, subset: str | Sequence[str] | None = None) -> DataFrame:
        """Replaces nulls and NaN in the columns whose type suits `value`, or as a dict of names says."""
        if isinstance(value, Mapping):
            values = dict(value)
        else:
            kind = {bool: types.BooleanType, str: types.StringType}.get(type(value), types.NumericType)
            fields = (self if subset is None else self.select(subset)).schema
            values = {_text.quote(field.name): value for field in fields if isinstance(field.dataType, kind)}
        filled = {}
        for name, field in zip(values, self.select(list(values)).schema, strict=True):
            present = _without_nan(as_column(name), field.dataType)
            filled[field.name] = call("coalesce", present, as_value(values[name]).cast(field.dataType))
        return self.withColumns(filled)

    @property
    def na(self) -> MissingValues:
        """`na.drop` is `dropna`, and `na.fill` is `fillna`."""
        return MissingValues(self)

    def transform(self, func: Callable[..., DataFrame], *args: Any, **kwargs: Any) -> DataFrame:
        """`func(self, *args, **kwargs)`, for use in a chain."""
        return func(self, *args, **kwargs)

    def _keys(self, cols: Sequence[Any]) -> list[Column]:
        """A number is a position from 1, and a negative one sorts it descending."""
        keys = _text.flatten(cols)
        if any(isinstance(key, int) and key == 0 for key in keys):
            raise IndexError("a column's position counts from 1")
        return [
            as_column(key)
            if not isinstance(key, int)
            else self[key - 1]
            if key > 0
            else self[-key - 1].desc()
            for key in keys
        ]

    def _sort_keys(self, cols: Sequence[Any], ascending: bool | Sequence[bool]) -> list[str]:
        keys = self._keys(cols)
        directions = ascending if isinstance(ascending, Sequence) else [ascending] * len(keys)
        if len(directions) != len(keys):
            raise ValueError(f"ascending has {len(directions)} values for {len(keys)} columns")
        return [(key if rises else key.desc())._sort_key for key, rises in zip(keys, directions, strict=True)]


class MissingValues:
    """What `DataFrame.na` gives."""

    def __init__(self, frame: DataFrame) -> None:
        self.drop = frame.dropna
        self.fill = frame.fillna


class GroupedData:
    """Groups of rows, to be aggregated. The result has the keys and then the aggregates."""

    def __init__(self, frame: DataFrame, keys: list[Column], grouping: str) -> None:
        self._input = frame
        self._keys = keys
        self._grouping = grouping

    def agg(self, *exprs: Column | Mapping[str, str]) -> DataFrame:
        """Takes aggregate Columns, or a dict from a column's name to a function's."""
        if len(exprs) == 1 and isinstance(exprs[0], Mapping):
            synonyms = {"mean": "avg", "average": "avg", "std": "stddev"}
            functions = {name: synonyms.get(each.lower(), each) for name, each in exprs[0].items()}
            exprs = tuple(call(_text.quote(each), as_column(name)) for name, each in functions.items())
        if not exprs:
            raise ValueError("agg needs at least one aggregate")
        keys, aggregates = ([column._item for column in as_columns(each)] for each in (self._keys, exprs))
        return self._input._with(self._input._frame.aggregate(keys, aggregates, self._grouping))

    def count(self) -> DataFrame:
        """The rows of each group, as the column `count`."""
        return self.agg(call("count", 1).alias("count"))

    def sum(self, *cols: str) -> DataFrame:
        """The sum of these columns, or of each numeric one."""
        return self._of_numbers("sum", cols)

    def avg(self, *cols: str) -> DataFrame:
        """The mean of these columns, or of each numeric one."""
        return self._of_numbers("avg", cols)

    mean = avg

    def min(self, *cols: str) -> DataFrame:
        """The least value of these columns, or of each numeric one."""
        return self._of_numbers("min", cols)

    def max(self, *cols: str) -> DataFrame:
        """The greatest value of these columns, or of each numeric one."""
        return self._of_numbers("max", cols)

    def _of_numbers(self, function: str, names: Sequence[str]) -> DataFrame:
        columns = as_columns(names) or [
            self._input[position]
            for position, field in enumerate(self._input.schema)
            if isinstance(field.dataType, types.NumericType)
        ]
        return self.agg(*(call(function, column) for column in columns))


def _frame_of(other: DataFrame) -> _native.Frame:
    if not isinstance(other, DataFrame):
        raise TypeError(f"expected a DataFrame, not {type(other).__name__}; use createDataFrame")
    return other._frame


def _count_and_keys(arguments: Sequence[Any]) -> tuple[int | None, list[Column]]:
    if arguments and isinstance(arguments[0], numbers.Integral):
        return int(arguments[0]), as_columns(arguments[1:])
    return None, as_columns(arguments)


def _without_nan(column: Column, kind: types.DataType) -> Column:
    is_float = isinstance(kind, types.FloatType | types.DoubleType)
    return when(~column.isNaN(), column) if is_float else column
