"""Windows, for `Column.over`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

from croupier.column import ColumnOrName, as_columns

_UNBOUNDED = sys.maxsize


@dataclass(frozen=True)
class WindowSpec:
    """Which rows a window function sees, and in what order. Each method returns a new one."""

    _partition: str = ""
    _order: str = ""
    _frame: str = ""

    def partitionBy(self, *cols: ColumnOrName | Sequence[ColumnOrName]) -> WindowSpec:
        """Rows with the same values of these columns share a window."""
        keys = ", ".join(column._sql for column in as_columns(cols))
        return replace(self, _partition=keys and f"PARTITION BY {keys} ")

    def orderBy(self, *cols: ColumnOrName | Sequence[ColumnOrName]) -> WindowSpec:
        """Orders each window. The frame then ends with the current row's peers, unless another is given."""
        keys = ", ".join(column._sort_key for column in as_columns(cols))
        return replace(self, _order=keys and f"ORDER BY {keys} ")

    def rowsBetween(self, start: int, end: int) -> WindowSpec:
        """The frame, in rows from the current one: -1 is the row before."""
        return replace(self, _frame=f"ROWS BETWEEN {_bound(start)} AND {_bound(end)}")

    def rangeBetween(self, start: int, end: int) -> WindowSpec:
        """The frame, as differences from the current row's value of the order."""
        return replace(self, _frame=f"RANGE BETWEEN {_bound(start)} AND {_bound(end)}")

    @property
    def _sql(self) -> str:
        return self._partition + self._order + self._frame


class Window:
    """Starts a `WindowSpec`: `Window.partitionBy("user").orderBy("ts")`."""

    unboundedPreceding = -_UNBOUNDED - 1
    unboundedFollowing = _UNBOUNDED
    currentRow = 0

    partitionBy = WindowSpec().partitionBy
    orderBy = WindowSpec().orderBy
    rowsBetween = WindowSpec().rowsBetween
    rangeBetween = WindowSpec().rangeBetween


def _bound(offset: int) -> str:
    if offset == 0:
        return "CURRENT ROW"
    distance = "UNBOUNDED" if abs(offset) >= _UNBOUNDED else f"{abs(offset):d}"
    return f"{distance} {'PRECEDING' if offset < 0 else 'FOLLOWING'}"
