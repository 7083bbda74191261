"""The headline jobs, on the events table."""

from bench.layout_jobs import four_layouts, layout_case
from bench.tables import CRUMBS, EVENTS

CASES = [
    *four_layouts("", EVENTS, key="user_id", directory="day", order="ts"),
    layout_case(
        "compact",
        CRUMBS,
        [],
        ("FROM t", None),
        (lambda pl, t: t, None),
        lambda t, out: t.coalesce(2).write.parquet(out),
    ),
]
