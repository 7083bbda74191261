"""Arrays, maps and structs."""

from collections.abc import Sequence

from croupier.column import Column, ColumnOrName, as_column, as_columns, call
from croupier.functions import _make

explode = _make.of_one("explode")
explode_outer = _make.of_one("explode_outer")
posexplode = _make.of_one("posexplode")
posexplode_outer = _make.of_one("posexplode_outer")
size = _make.of_one("size")
cardinality = _make.of_one("cardinality")
array_size = _make.of_one("array_size")
flatten = _make.of_one("flatten")
array_distinct = _make.of_one("array_distinct")
array_min = _make.of_one("array_min")
array_max = _make.of_one("array_max")
map_keys = _make.of_one("map_keys")
map_values = _make.of_one("map_values")
array_repeat = _make.of_two("array_repeat")
get = _make.of_two("get")
try_element_at = _make.of_two("try_element_at")
map_from_arrays = _make.of_two("map_from_arrays")
array_contains = _make.with_value("array_contains")
array_position = _make.with_value("array_position")
element_at = _make.with_value("element_at")
map_contains_key = _make.with_value("map_contains_key")
array = _make.of_many("array")
create_map = _make.of_many("map")
named_struct = _make.of_many("named_struct")


def struct(*cols: ColumnOrName | Sequence[ColumnOrName]) -> Column:
    """A struct of these columns, under their names or aliases."""
    return Column(f"struct({', '.join(column._item for column in as_columns(cols))})")


def sequence(start: ColumnOrName, stop: ColumnOrName, step: ColumnOrName | None = None) -> Column:
    """An array from `start` to `stop`, both included."""
    return call("sequence", *map(_make.argument, _make.optional(start, stop, step)))


def slice(x: ColumnOrName, start: ColumnOrName | int, length: ColumnOrName | int) -> Column:
    """`length` elements from `start`, which counts from 1."""
    return call("slice", *map(_make.argument, (x, start, length)))


def sort_array(col: ColumnOrName, asc: bool = True) -> Column:
    """The elements in order. Nulls count as the least."""
    return call("sort_array", as_column(col), asc)


def array_join(col: ColumnOrName, delimiter: str, null_replacement: str | None = None) -> Column:
    """Joins the elements. Nulls are left out, unless they have a replacement."""
    return call("array_join", as_column(col), delimiter, *_make.optional(null_replacement))
