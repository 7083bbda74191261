"""The hash job on the events as other engines write them by default: zstd from Polars, INT96 from Spark."""

from bench.layout_jobs import four_layouts
from bench.tables import EVENTS_BY_DUCKDB, EVENTS_BY_POLARS, EVENTS_BY_SPARK

CASES = [
    four_layouts(f"{table.name}_", table, key="user_id", directory="day", order="ts")[0]
    for table in [EVENTS_BY_DUCKDB, EVENTS_BY_POLARS, EVENTS_BY_SPARK]
]
