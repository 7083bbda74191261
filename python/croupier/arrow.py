"""Arrow data on its way in and out. It crosses only by the PyCapsule interface."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from croupier import _native
from croupier.row import Row

if TYPE_CHECKING:
    import pyarrow


@runtime_checkable
class ArrowSource(Protocol):
    """A pyarrow table or reader, a Polars or pandas DataFrame, a DuckDB relation, and their like."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class ArrowTable:
    """Rows in memory, which `pyarrow.table`, `polars.DataFrame` and DuckDB take without a copy."""

    key: Row | None
    """From `partition(partition_by=...)`, the values that these rows share."""

    def __init__(self, data: _native.ArrowData, key: Row | None = None) -> None:
        self._data = data
        self.key = key

    @property
    def num_rows(self) -> int:
        return self._data.num_rows

    def toArrow(self) -> pyarrow.Table:
        """The same rows as a pyarrow table."""
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def __arrow_c_schema__(self) -> object:
        return self._data.export_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._data.export_stream()

    def __len__(self) -> int:
        return self.num_rows

    def __repr__(self) -> str:
        return f"<ArrowTable of {self.num_rows:,} rows{'' if self.key is None else f' with {self.key}'}>"


def _is_a(source: object, library: str, *names: str) -> bool:
    """Like `isinstance`, without importing the library."""
    return any(
        kind.__module__.partition(".")[0] == library and kind.__name__ in names
        for kind in type(source).__mro__
    )


def _is_in_memory(source: object) -> bool:
    return (
        isinstance(source, ArrowTable)
        or _is_a(source, "pyarrow", "Table", "RecordBatch", "ChunkedArray")
        or _is_a(source, "polars", "DataFrame")
        or _is_a(source, "pandas", "DataFrame")
    )


def _open(source: Any) -> _native.Stream:
    if _is_a(source, "pyarrow", "RecordBatchReader"):
        return _native.Stream.of_batches(source.schema.__arrow_c_schema__(), source)
    if _is_a(source, "pandas", "DataFrame"):
        # A row's number is not data, though a named index is.
        source = source.reset_index(drop=not any(source.index.names))
    if not hasattr(source, "__arrow_c_stream__"):
        raise TypeError(
            f"a {type(source).__name__} is neither a path nor Arrow data: it lacks __arrow_c_stream__"
        )
    return _native.Stream.of_capsule(source.__arrow_c_stream__())
