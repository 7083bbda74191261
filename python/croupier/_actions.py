"""The half of a DataFrame that runs it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, overload

from croupier import _display, _native, _text, types
from croupier.arrow import ArrowTable
from croupier.readwriter import DataFrameWriter
from croupier.row import Row

if TYPE_CHECKING:
    import pandas
    import pyarrow

    from croupier.keyed import RDD
    from croupier.session import Session


class Actions:
    def __init__(self, frame: _native.Frame, session: Session) -> None:
        self._frame = frame
        self._session = session

    @property
    def sparkSession(self) -> Session:
        """The session that made it."""
        return self._session

    @property
    def schema(self) -> types.StructType:
        """The columns' names and types."""
        return types._from_description(self._frame.describe())

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return [name for name, _ in self._frame.describe()[1]]

    @property
    def dtypes(self) -> list[tuple[str, str]]:
        """Each column's name and the name of its type."""
        return [(field.name, field.dataType.simpleString()) for field in self.schema]

    def printSchema(self) -> None:
        """Prints the columns and their types as a tree."""
        print("root\n" + "".join(_display.tree(self.schema)))

    def explain(self, extended: bool | str | None = None, mode: str | None = None) -> None:
        """Prints the physical plan. The mode "analyze" runs the query, and adds its metrics and decisions."""
        print(self._frame.explain("analyze" in (extended, mode)))

    def count(self) -> int:
        """The number of rows."""
        return self._frame.aggregate([], ["count(1)"], "").collect()[0][0]

    def collect(self) -> list[Row]:
        """All rows, as Python's values."""
        return self._frame.collect()

    def take(self, num: int) -> list[Row]:
        """The first `num` rows."""
        return self._frame.limit(num, 0).collect()

    def first(self) -> Row | None:
        """The first row, if there is one."""
        return next(iter(self.take(1)), None)

    @overload
    def head(self) -> Row | None: ...
    @overload
    def head(self, n: int) -> list[Row]: ...
    def head(self, n: int | None = None) -> Row | list[Row] | None:
        """`first()`, or `take(n)`."""
        return self.first() if n is None else self.take(n)

    def isEmpty(self) -> bool:
        """Whether there is no row."""
        return not self._frame.select([]).limit(1, 0).collect()

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Row]:
        """All rows, with only a batch of them as Python's values at a time."""
        return itertools.chain.from_iterable(self._partitions())

    def show(self, n: int = 20, truncate: bool | int = True, vertical: bool = False) -> None:
        """Prints the first `n` rows, with cells cut to 20 characters or to `truncate`."""
        cells = [
            reference if field.dataType == types.BinaryType() else f"CAST({reference} AS STRING)"
            for reference, field in zip(self._frame.references(), self.schema, strict=True)
        ]
        n = max(n, 0)
        rows = self._frame.limit(n + 1, 0).select(cells).collect()
        text = _display.table(self.columns, rows[:n], 20 if truncate is True else int(truncate), vertical)
        print(text + (f"only showing top {n} row{'' if n == 1 else 's'}" if len(rows) > n else ""))

    def toArrow(self) -> pyarrow.Table:
        """All rows, as a pyarrow table."""
        return ArrowTable(self._frame.to_arrow()).toArrow()

    def toPandas(self) -> pandas.DataFrame:
        """All rows, as a pandas DataFrame. Timestamps are in the session's zone, and have none."""
        import pyarrow

        items = [
            f"CAST({reference} AS TIMESTAMP_NTZ)" if field.dataType == types.TimestampType() else reference
            for reference, field in zip(self._frame.references(), self.schema, strict=True)
        ]
        table = ArrowTable(self._frame.select(items).to_arrow()).toArrow()
        frame = table.rename_columns([str(position) for position in range(len(items))]).to_pandas(
            maps_as_pydicts="lossy"
        )
        for position, column in enumerate(table.columns):
            if pyarrow.types.is_list(column.type):
                frame[str(position)] = column.to_pylist(maps_as_pydicts="lossy")
        frame.columns = self.columns
        return frame

    def __arrow_c_schema__(self) -> object:
        return self._frame.export_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Runs the query. Its rows wait within the memory limit, or spilled, until they are read."""
        return self._frame.keep().export_stream()

    @functools.cached_property
    def rdd(self) -> RDD[Row]:
        """The rows as a keyed collection, with the same partitions."""
        count = functools.cache(self._frame.count_partitions)
        return self._session.sparkContext._from_partitions(count, self._partitions)

    @property
    def write(self) -> DataFrameWriter:
        """Starts a write: `df.write.mode("overwrite").parquet(path)`."""
        return DataFrameWriter(self._frame)

    def createTempView(self, name: str) -> None:
        """Lets SQL and `Session.table` use it under a name that is not taken."""
        self._frame.create_view(_text.name_parts(name)[-1], False)

    def createOrReplaceTempView(self, name: str) -> None:
        """Lets SQL and `Session.table` use it under this name."""
        self._frame.create_view(_text.name_parts(name)[-1], True)

    def _partitions(self) -> Iterator[Iterator[Row]]:
        rows = self._frame.keep()
        for partition in range(rows.partitions):
            yield itertools.chain.from_iterable(iter(rows.open(partition).next, []))

    def __reduce__(self) -> Any:
        raise TypeError("a DataFrame cannot be pickled or used in an RDD's function; collect it first")

    def __repr__(self) -> str:
        return f"DataFrame[{', '.join(f'{name}: {kind}' for name, kind in self.dtypes)}]"
