"""The generated tables. The libraries are imported late, so that the process that measures stays small."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.case import Data, Table

PARTS = 8
CRUMB_FILES = 2000
EVENT_ROWS = 20_000_000
YEAR_MICROS = 365 * 86_400_000_000


def write_with_pyarrow(table: Any, path: Path) -> None:
    import pyarrow.parquet as pq

    pq.write_table(table, path, store_schema=False, store_decimal_as_integer=True)


def generated(name: str, usual_rows: int, columns: str) -> Table:
    """`columns` may use the row number `i`, the row count `total`, and `pick(salt, n)`: a number below n."""

    def make(folder: Path, data: Data) -> None:
        import duckdb

        rows = data.rows(usual_rows)
        db = duckdb.connect()
        db.execute("SET enable_progress_bar = false")
        db.execute("CREATE MACRO pick_at(i, salt, n) AS (hash(i * 64 + salt + 1000003) % n)::BIGINT")
        select = columns.replace("pick(", "pick_at(i, ").replace("total", str(rows))
        for part in range(PARTS):
            span = f"range({rows * part // PARTS}, {rows * (part + 1) // PARTS}) t(i)"
            write_with_pyarrow(
                db.sql(f"SELECT {select} FROM {span}").to_arrow_table(), folder / f"part-{part}.parquet"
            )

    return Table(name, make)


# user_id is uniform; hot_id sends 40% of rows to one key and 10% to NULL.
EVENTS = generated(
    "events",
    EVENT_ROWS,
    f"""i AS event_id,
    pick(1, total // 10) AS user_id,
    CASE WHEN pick(2, 10) < 4 THEN 7 WHEN pick(2, 10) > 4 THEN pick(3, total // 10) END AS hot_id,
    TIMESTAMPTZ '2025-01-01 00:00:00+00' + to_microseconds(pick(4, {YEAR_MICROS})) AS ts,
    DATE '2025-01-01' + (pick(4, {YEAR_MICROS}) // 86400000000)::INT AS day,
    'country-' || (pick(5, 14) * pick(6, 14)) AS country,
    ['ios', 'android', 'web', 'tv', NULL][1 + pick(7, 5)] AS device,
    'https://shop.example/item/' || pick(8, 5000000) || '?ref=' || pick(9, 1000) AS url,
    (pick(10, 100000) / 100)::DECIMAL(12, 2) AS amount,
    (1 + pick(11, 20))::INT AS quantity""",
)
USERS = generated(
    "users",
    EVENT_ROWS // 10,
    "i AS user_id, 'user-' || md5(i::VARCHAR)[1:12] AS name, 'segment-' || pick(12, 25) AS segment",
)
PAYMENTS = generated(
    "payments",
    EVENT_ROWS // 2,
    "(i * 7919 % total) * 2 AS event_id, 'method-' || pick(13, 6) AS method, pick(14, 100000) / 100 AS fee",
)

NARROW_KINDS = [
    "pick({}, 2) = 0",
    "pick({}, 100)::TINYINT",
    "nullif(pick({}, 3000), 5)::SMALLINT",
    "pick({}, 1000000)::INT",
    "(pick({}, 5000) / 8)::FLOAT",
    "'level-' || pick({}, 9)",
]
NARROW = generated(
    "narrow",
    5_000_000,
    "'sensor-' || md5(pick(0, 400000)::VARCHAR)[1:10] AS sensor, 'site-' || pick(61, 200) AS site, "
    + ", ".join(
        f"{NARROW_KINDS[index % len(NARROW_KINDS)].format(index + 1)} AS c{index}" for index in range(60)
    ),
)

WORDS = "list_transform(range({}), lambda w: md5((hash(i * 512 + w) % 4000)::VARCHAR)[1:3 + w % 6])"
DOCUMENTS = generated(
    "documents",
    1_200_000,
    f"""i AS id, pick(1, 100000) AS author, 'topic-' || pick(2, 100) AS topic,
    array_to_string({WORDS.format("20 + pick(3, 100)")}, ' ') AS body,
    {WORDS.format("pick(4, 8)")} AS tags,
    {{'lat': pick(5, 90000) / 1000, 'lon': pick(6, 180000) / 1000, 'city': 'city-' || pick(7, 500)}} AS place,
    list_transform(range(pick(8, 4)), lambda r:
        {{'user': pick(9 + r, 100000), 'stars': pick(20 + r, 5)::INT}}) AS reviews""",
)


def make_crumbs(folder: Path, data: Data) -> None:
    """The first quarter of the events, in small files."""
    import pyarrow.parquet as pq

    quarter = pq.read_table(sorted(data.path(EVENTS).iterdir())[: PARTS // 4])
    step = -(-len(quarter) // CRUMB_FILES)
    for index in range(CRUMB_FILES):
        write_with_pyarrow(quarter.slice(index * step, step), folder / f"part-{index:04}.parquet")


CRUMBS = Table("crumbs", make_crumbs)


def events_written_by(engine: str, rewrite: Callable[[Any, Path, Path], object]) -> Table:
    """The events, with that engine's own defaults."""

    def make(folder: Path, data: Data) -> None:
        from bench.peers import start

        rewrite(start(engine, None, folder.parent), data.path(EVENTS), folder)

    return Table(f"events_by_{engine}", make)


EVENTS_BY_DUCKDB = events_written_by(
    "duckdb",
    lambda db, source, out: [
        db.read_parquet(str(part)).write_parquet(str(out / part.name)) for part in source.iterdir()
    ],
)
EVENTS_BY_POLARS = events_written_by(
    "polars",
    lambda pl, source, out: [
        pl.read_parquet(part).write_parquet(out / part.name) for part in source.iterdir()
    ],
)


def rewrite_with_spark(spark: Any, source: Path, out: Path) -> None:
    spark.conf.unset("spark.sql.parquet.outputTimestampType")
    spark.read.parquet(str(source)).write.parquet(str(out), mode="overwrite")


EVENTS_BY_SPARK = events_written_by("spark", rewrite_with_spark)
