"""`Session.read` and `DataFrame.write`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from croupier import _native, _text, types
from croupier._text import Path

if TYPE_CHECKING:
    from croupier.dataframe import DataFrame
    from croupier.session import Session

_Self = TypeVar("_Self", bound="_Files")
Names = str | Sequence[str]
Schema = types.StructType | str


class _Files:
    def __init__(self) -> None:
        self._files: dict[str, Any] = {"format": "parquet", "options": {}}

    def format(self: _Self, source: str) -> _Self:
        """One of "parquet" (the default), "csv", "json", "orc" and "arrow"."""
        self._files["format"] = source
        return self

    def option(self: _Self, key: str, value: object) -> _Self:
        """Sets one of Spark's options. One that Croupier lacks is an error, and never ignored."""
        if value is None:
            self._files["options"].pop(key.lower(), None)
        else:
            self._files["options"][key.lower()] = _text.option(value)
        return self

    def options(self: _Self, **options: object) -> _Self:
        """Sets several options. Those that are None are left out."""
        for key, value in options.items():
            if value is not None:
                self.option(key, value)
        return self


class DataFrameReader(_Files):
    """Reads files, directories, globs and URIs. They are listed at once, and read by each action."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def schema(self, schema: Schema) -> DataFrameReader:
        """The columns to read, as a StructType or as "id BIGINT, name STRING"."""
        fields = types.DataType.fromDDL(schema) if isinstance(schema, str) else schema
        if not isinstance(fields, types.StructType):
            raise TypeError(f"{schema!r} is not a list of columns")
        self._files["schema"] = fields._columns_ddl()
        return self

    def load(
        self,
        path: Path | Sequence[Path] | None = None,
        format: str | None = None,
        schema: Schema | None = None,
        **options: object,
    ) -> DataFrame:
        """Reads in the chosen format."""
        self.format(format or self._files["format"]).options(**options)
        if schema is not None:
            self.schema(schema)
        paths = [] if path is None else [_text.path(each) for each in _text.flatten([path])]
        return self._session._data_frame(
            _native.Frame.read(self._session._engine, {**self._files, "paths": paths})
        )

    def parquet(self, *paths: Path, **options: Any) -> DataFrame:
        """Reads Parquet."""
        return self.load(_text.flatten(paths), "parquet", **options)

    def csv(
        self,
        path: Path | Sequence[Path],
        schema: Schema | None = None,
        sep: str | None = None,
        **options: Any,
    ) -> DataFrame:
        """Reads CSV. As in Spark, a header needs `header=True`, and types need `inferSchema=True`."""
        return self.load(path, "csv", schema, sep=sep, **options)

    def json(self, path: Path | Sequence[Path], schema: Schema | None = None, **options: Any) -> DataFrame:
        """Reads JSON."""
        return self.load(path, "json", schema, **options)

    def orc(self, path: Path | Sequence[Path], **options: Any) -> DataFrame:
        """Reads ORC."""
        return self.load(path, "orc", **options)

    def table(self, tableName: str) -> DataFrame:
        """As `Session.table`."""
        return self._session.table(tableName)


class DataFrameWriter(_Files):
    """Writes a DataFrame as a table. Each write is all or nothing."""

    def __init__(self, frame: _native.Frame) -> None:
        super().__init__()
        self._frame = frame
        self._files["mode"] = "error"

    def mode(self, saveMode: str | None) -> DataFrameWriter:
        """What to do if the table is there: "error" (the default), "ignore", "append" or "overwrite"."""
        self._files["mode"] = saveMode or self._files["mode"]
        return self

    def partitionBy(self, *cols: Names) -> DataFrameWriter:
        """Writes name=value directories."""
        self._files["partition_by"] = _text.flatten(cols)
        return self

    def bucketBy(self, numBuckets: int, col: Names, *cols: str) -> DataFrameWriter:
        """Writes Spark's bucket files."""
        if not isinstance(numBuckets, int) or not 0 < numBuckets < 2**31:
            raise ValueError(f"{numBuckets!r} is not a number of buckets")
        self._files.update(buckets=numBuckets, bucket_by=_text.flatten([col, *cols]))
        return self

    def sortBy(self, col: Names, *cols: str) -> DataFrameWriter:
        """Sorts each bucket."""
        self._files["sort_by"] = _text.flatten([col, *cols])
        return self

    def save(
        self,
        path: Path | None = None,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: Names | None = None,
        **options: object,
    ) -> None:
        """Writes in the chosen format."""
        if path is not None:
            self.option("path", _text.path(path))
        self._frame.save(self._with(format, mode, partitionBy, options))

    def saveAsTable(
        self,
        name: str,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: Names | None = None,
        **options: object,
    ) -> None:
        """Writes to the option "path", or else to the warehouse, and names the table in the session."""
        self._frame.save_as_table(table_name(name), self._with(format, mode, partitionBy, options))

    def insertInto(self, tableName: str, overwrite: bool | None = None) -> None:
        """Adds the rows to a table, or replaces its rows. Columns match by position."""
        replaces = self._files["mode"].lower() == "overwrite" if overwrite is None else overwrite
        self._frame.insert_into(table_name(tableName), replaces, False)

    def parquet(
        self,
        path: Path,
        mode: str | None = None,
        partitionBy: Names | None = None,
        compression: str | None = None,
    ) -> None:
        """Writes Parquet."""
        self.save(path, "parquet", mode, partitionBy, compression=compression)

    def csv(
        self,
        path: Path,
        mode: str | None = None,
        compression: str | None = None,
        sep: str | None = None,
        **options: Any,
    ) -> None:
        """Writes CSV. As in Spark, it has no header without `header=True`."""
        self.save(path, "csv", mode, compression=compression, sep=sep, **options)

    def json(
        self, path: Path, mode: str | None = None, compression: str | None = None, **options: Any
    ) -> None:
        """Writes JSON Lines."""
        self.save(path, "json", mode, compression=compression, **options)

    def orc(
        self,
        path: Path,
        mode: str | None = None,
        partitionBy: Names | None = None,
        compression: str | None = None,
    ) -> None:
        """Writes ORC."""
        self.save(path, "orc", mode, partitionBy, compression=compression)

    def _with(
        self, format: str | None, mode: str | None, directories: Names | None, options: dict[str, object]
    ) -> dict[str, Any]:
        self.format(format or self._files["format"]).mode(mode).options(**options)
        return (self if directories is None else self.partitionBy(directories))._files


def table_name(name: str) -> str:
    *database, table = _text.name_parts(name)
    if [part.lower() for part in database] not in ([], ["default"]):
        raise ValueError(f"{name!r} is not a table name: the one database is default")
    return table
