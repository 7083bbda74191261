"""The native Parquet scan gives what Spark's own gives: rows, their order, partitions and errors."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from file_checks import LEFT, OFF, SKIPPED, LastQuery, condition, save
from plugin_support import settings
from pyspark.sql.types import StructType

SCAN = "CroupierScan"


@pytest.fixture
def scan(plugin):
    """Checks the frame that `make` gives against Spark, and that the engine read all but `left` splits."""

    def check(make, conf=None, left=0):
        with settings(plugin, conf or {}):
            with settings(plugin, OFF):
                expected = make()._jdf.collectAsList().toString()
            assert make()._jdf.collectAsList().toString() == expected
        query = LastQuery(plugin)
        if left is None:
            assert SCAN not in query.plan
        else:
            assert query.metric(SCAN, LEFT) == left
        return query

    return check


def as_text(frame):
    return frame.selectExpr("to_json(struct(*))", "spark_partition_id()")


def test_every_type_that_spark_writes(plugin, scan, tmp_path):
    columns = """id % 2 = 0, tinyint(id), smallint(id * 300), int(id), id,
        float(id / 3), double('NaN'), string(id),
        unhex(hex(id + 200)), decimal(id), cast(id / 7 AS decimal(5, 2)), cast(-id / 7 AS decimal(30, 10)),
        date_add(date'1500-01-01', int(id * 3000)), timestamp_micros((id - 50) * 1999999999999999),
        to_timestamp_ntz('2020-01-01 10:00:00'), make_ym_interval(int(id)), make_dt_interval(int(id)),
        array(id, null), map(string(id), array(struct(id, timestamp_micros(-id)))),
        named_struct('a', id, 'b', named_struct('c', string(id % 3)))"""
    frame = plugin.sql(f"SELECT id, {columns} FROM range(0, 100, 1, 2)")
    names = [f"c{index}" for index in range(len(frame.columns))]
    frame = frame.toDF(*names).selectExpr(*(f"if(c0 % 9 = 4, null, {name}) {name}" for name in names))
    for index, conf in enumerate(
        [
            {},
            {
                "spark.sql.parquet.writeLegacyFormat": "true",
                "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MILLIS",
            },
            {"parquet.writer.version": "v2", "spark.sql.parquet.compression.codec": "zstd"},
        ]
    ):
        path = str(tmp_path / str(index))
        with settings(plugin, OFF | conf):
            frame.write.parquet(path)
        assert (
            scan(lambda path=path: as_text(plugin.read.parquet(path))).metric(SCAN, "number of output rows")
            == 100
        )


def test_types_that_arrow_declares_are_ignored(plugin, scan, tmp_path):
    columns = {
        "u8": pa.array([255, None], pa.uint8()),
        "u32": pa.array([2**32 - 1, 1], pa.uint32()),
        "u64": pa.array([2**64 - 1, 1], pa.uint64()),
        "coded": pa.array(["a", "b"]).dictionary_encode(),
        "span": pa.array([5, None], pa.duration("s")),
        "spans": pa.array([[5], None], pa.large_list(pa.duration("ms"))),
        "zoned": pa.array([-1, 5], pa.timestamp("ms", "Asia/Tokyo")),
        "fixed": pa.array([b"ab", None], pa.binary(2)),
        "pair": pa.array([[1, 2], [3, 4]], pa.list_(pa.int8(), 2)),
    }
    path = save(tmp_path / "a.parquet", columns)
    scan(lambda: as_text(plugin.read.parquet(path)))
    nanos = save(
        tmp_path / "b.parquet",
        {"t": pa.array([-1001, 1999], pa.timestamp("ns"))},
        use_deprecated_int96_timestamps=True,
    )
    scan(lambda: as_text(plugin.read.parquet(nanos)))


WIDENINGS = [
    (pa.array([-128, None], pa.int8()), "bigint"),
    (pa.array([-(2**31), 7], pa.int32()), "double"),
    (pa.array([-(2**31), 7], pa.int32()), "decimal(12, 2)"),
    (pa.array([-(2**63), 7]), "decimal(22, 2)"),
    (pa.array([0.1, float("nan")], pa.float32()), "double"),
    (pa.array([Decimal("-999.99"), None], pa.decimal128(5, 2)), "decimal(12, 4)"),
    (pa.array([Decimal("-999.99"), None], pa.decimal128(5, 2)), "decimal(30, 10)"),
    (pa.array([dt.date(1000, 1, 1), None]), "timestamp_ntz"),
    (pa.array([-1, 7], pa.timestamp("ms")), "timestamp"),
    (pa.array([-1, 7], pa.timestamp("us", "UTC")), "timestamp_ntz"),
    (pa.array([-1, 7], pa.timestamp("ns")), "bigint"),
    (pa.array([b"\xc3\xa9", b"\xff"]), "string"),
    (pa.array([[{"x": 1}], None], pa.list_(pa.struct([("x", pa.int32())]))), "array<struct<x: bigint>>"),
]


@pytest.mark.parametrize("dictionary", [True, False])
def test_widening(plugin, scan, tmp_path, dictionary):
    columns = {f"c{index}": pa.concat_arrays([values] * 20) for index, (values, _) in enumerate(WIDENINGS)}
    path = save(tmp_path / "a.parquet", columns, use_dictionary=dictionary)
    schema = ", ".join(f"c{index} {wanted}" for index, (_, wanted) in enumerate(WIDENINGS))
    scan(lambda: as_text(plugin.read.schema(schema).parquet(path)))


def test_names_missing_columns_and_nested_pruning(plugin, scan, tmp_path):
    rows = [{"Big": "x" * 5000 + str(n), "n": n, "in": [{"p": n, "q": "q"}]} for n in range(50)] + [None]
    path = save(tmp_path / "a.parquet", {"ID": range(51), "s": rows}, compression="none")
    schema = """absent array<int>, id bigint,
        s struct<absent: int, big: string, N: bigint, in: array<struct<q: string, p: bigint>>>"""

    def read():
        return plugin.read.schema(schema).parquet(path)

    scan(read)
    scan(read, {"spark.sql.caseSensitive": "true"})
    assert scan(lambda: read().select("s.n", "s.in.p")).last_stage().inputBytes() < 50_000
    scan(lambda: read().select("s.absent"), left=1)
    scan(lambda: read().selectExpr("1"))
    accented = save(tmp_path / "b.parquet", {"É": [1]})
    scan(lambda: plugin.read.schema("`é` bigint").parquet(accented), left=1)


def test_field_ids_stay_in_spark(plugin, scan, tmp_path):
    path = str(tmp_path / "t")
    plugin.range(3).withMetadata("id", {"parquet.field.id": 1}).write.parquet(path)
    renamed = StructType().add("renamed", "long", metadata={"parquet.field.id": 1})
    scan(
        lambda: plugin.read.schema(renamed).parquet(path),
        {"spark.sql.parquet.fieldId.read.enabled": "true"},
        left=None,
    )
    scan(lambda: plugin.read.schema(renamed).parquet(path))


def test_splits_have_sparks_row_groups(plugin, scan, tmp_path):
    path = save(
        tmp_path / "a.parquet",
        {"id": range(3000), "text": [str(n) * (n % 9) for n in range(3000)]},
        row_group_size=70,
    )
    query = scan(
        lambda: plugin.read.parquet(path).selectExpr("id", "spark_partition_id()"),
        {"spark.sql.files.maxPartitionBytes": "7001"},
    )
    assert query.last_stage().numTasks() > 5
    assert query.last_stage().inputRecords() == 3000


@pytest.mark.parametrize(
    ("test", "skipped"),
    [
        ("id >= 25", 2),
        ("15 > id", 2),
        ("id IN (3, 35)", 2),
        ("id = (SELECT 12L FROM range(1))", 3),
        ("text LIKE 'é3%'", 3),
        ("sparse IS NULL", 1),
        ("sparse IS NOT NULL", 2),
        ("real > 1000", 0),
        ("price < 0.1", 3),
        ("absent = 1", 4),
    ],
)
def test_statistics_skip_row_groups(plugin, scan, tmp_path, test, skipped):
    ids = range(40)
    columns = {
        "id": pa.array(ids, pa.int32()),
        "text": [f"é{n:02}" for n in ids],
        "sparse": [n if n < 15 else None for n in ids],
        "real": [float("nan") if n == 5 else float(n) for n in ids],
        "price": [Decimal(n) / 100 for n in ids],
    }
    path = save(tmp_path / "a.parquet", columns, row_group_size=10)
    schema = "id bigint, text string, sparse bigint, real double, price decimal(9, 2), absent int"
    # Spark's own pruning fails on a widened column, and loses the NaN.
    with settings(plugin, OFF | {"spark.sql.parquet.filterPushdown": "false"}):
        expected = plugin.read.schema(schema).parquet(path).where(test).select("text").collect()
    assert plugin.read.schema(schema).parquet(path).where(test).select("text").collect() == expected
    assert LastQuery(plugin).metric(SCAN, SKIPPED) == skipped


def test_partition_values_and_metadata(plugin, scan, tmp_path):
    for directory in [
        "day=2025-01-01/name=a%2Fb c",
        "day=2025-01-02/name=__HIVE_DEFAULT_PARTITION__",
        "day=2025-01-03/name=x+y",
    ]:
        save(tmp_path / directory / "a #.parquet", {"id": [1, 2]})

    def read():
        return plugin.read.parquet(str(tmp_path))

    scan(
        lambda: read().select(
            "name",
            "id",
            "day",
            "_metadata.file_path",
            "_metadata.file_modification_time",
            "_metadata.file_size",
        )
    )
    assert scan(lambda: read().where("day > '2025-01-01'")).metric(SCAN, "number of files read") == 2
    scan(lambda: read().selectExpr("id", "input_file_name()"), left=None)
    scan(lambda: read().select("_metadata.row_index"), left=None)


@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_dynamic_pruning_and_exchange_reuse(plugin, scan, tmp_path, adaptive):
    for part in range(5):
        save(tmp_path / f"facts/k={part}/a.parquet", {"v": [part, part + 10]})
    save(tmp_path / "keys.parquet", {"k": pa.array(range(5), pa.int32()), "name": list("abcde")})
    plugin.read.parquet(str(tmp_path / "facts")).createOrReplaceTempView("facts")
    plugin.read.parquet(str(tmp_path / "keys.parquet")).createOrReplaceTempView("keys")
    conf = {"spark.sql.adaptive.enabled": adaptive}
    side = "SELECT /*+ BROADCAST(keys) */ k, sum(v) v FROM facts JOIN keys USING (k) WHERE name {} GROUP BY k"
    wide, narrow = side.format("< 'c'"), side.format("= 'b'")
    assert scan(lambda: plugin.sql(f"{wide} ORDER BY k"), conf).metric(SCAN, "number of partitions read") == 2
    assert "ReusedExchange" in scan(lambda: plugin.sql(f"{wide} UNION ALL {wide} ORDER BY k"), conf).plan
    scan(lambda: plugin.sql(f"{wide} UNION ALL {narrow} ORDER BY k"), conf)


def test_buckets_spare_the_exchange(plugin, scan, tmp_path):
    with settings(plugin, OFF):
        plugin.range(0, 200, 1, 2).selectExpr("id % 20 k", "id").write.bucketBy(4, "k").option(
            "path", str(tmp_path / "t")
        ).saveAsTable("scanned")
    try:
        totals = "SELECT k, sum(id), spark_partition_id() FROM scanned GROUP BY k SORT BY k"
        assert "Exchange" not in scan(lambda: plugin.sql(totals)).plan
        assert (
            "1 out of 4"
            in scan(lambda: plugin.sql("SELECT k, sum(id) FROM scanned WHERE k = 3 GROUP BY k")).plan
        )
    finally:
        plugin.sql("DROP TABLE scanned")


def test_old_calendars(plugin, scan, tmp_path):
    days = plugin.sql("""SELECT date(t) d, t, array(t) a FROM VALUES (timestamp'1001-02-03 04:05:06'),
        (timestamp'1883-11-18 12:00:00'), (timestamp'2020-01-01'), (null) AS v(t)""")
    modes = ["spark.sql.parquet.datetimeRebaseModeIn", "spark.sql.parquet.int96RebaseModeIn"]
    for kind in ["INT96", "TIMESTAMP_MILLIS"]:
        path = str(tmp_path / kind)
        legacy = {f"{mode}Write": "LEGACY" for mode in modes} | {
            "spark.sql.session.timeZone": "America/Los_Angeles"
        }
        with settings(plugin, legacy | {"spark.sql.parquet.outputTimestampType": kind}):
            days.write.parquet(path)
        assert "CroupierWriteFiles" not in LastQuery(plugin).plan
        scan(lambda path=path: as_text(plugin.read.parquet(path)))
        scan(lambda path=path: as_text(plugin.read.parquet(path).where("d = date'1001-02-03'")))

    foreign = save(
        tmp_path / "a.parquet", {"d": [dt.date(1001, 2, 3)], "t": [dt.datetime(1001, 2, 3, tzinfo=dt.UTC)]}
    )
    for mode in ["LEGACY", "CORRECTED"]:
        scan(lambda mode=mode: as_text(plugin.read.option("datetimeRebaseMode", mode).parquet(foreign)))
    refused = plugin.read.option("datetimeRebaseMode", "EXCEPTION").parquet(foreign)
    assert condition(refused.collect) == "INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME"


def test_spark_reads_what_the_engine_leaves_in_order(plugin, scan, tmp_path):
    save(tmp_path / "t/p=1/a.parquet", {"id": range(300), "n": range(300)})
    save(tmp_path / "t/p=2/b.parquet", {"id": range(200)})
    save(tmp_path / "t/p=3/c.parquet", {"id": range(10), "n": range(10)})
    plugin.sql(
        f"CREATE TABLE defaulted (id bigint, p int) USING parquet PARTITIONED BY (p) LOCATION '{tmp_path}/t'"
    )
    try:
        plugin.sql("MSCK REPAIR TABLE defaulted")
        plugin.sql("ALTER TABLE defaulted ADD COLUMN n bigint DEFAULT 42")
        together = {"spark.sql.files.minPartitionNum": "1"}
        query = scan(lambda: plugin.table("defaulted").select("*", "_metadata.file_name"), together, left=2)
        assert query.last_stage().inputRecords() == 510
        scan(lambda: plugin.table("defaulted").orderBy("n", "p", "id"), together, left=2)
    finally:
        plugin.sql("DROP TABLE defaulted")


def test_errors_are_sparks(plugin, scan, tmp_path):
    good = save(tmp_path / "t/good.parquet", {"id": [1], "ID2": [1], "id2": [2]})
    (tmp_path / "t/bad.parquet").write_bytes(b"not Parquet at all")
    vanishing = save(tmp_path / "gone/a.parquet", {"id": [1]})
    save(tmp_path / "gone/b.parquet", {"id": [2]})
    reader = lambda schema="id bigint": plugin.read.schema(schema)  # noqa: E731
    gone = reader().parquet(str(tmp_path / "gone"))
    excused = reader().option("ignoreMissingFiles", True).parquet(str(tmp_path / "gone"))
    (tmp_path / vanishing).unlink()
    for frame in [
        reader("id string").parquet(good),
        reader("id2 bigint").parquet(good),
        reader().parquet(str(tmp_path / "t")),
        gone,
    ]:
        with settings(plugin, OFF):
            expected = condition(frame.select("*").collect)
        assert condition(frame.select("*").collect) == expected
        assert SCAN in LastQuery(plugin).plan
    scan(lambda: excused.select("*"), left=1)
    scan(lambda: reader().option("ignoreCorruptFiles", True).parquet(str(tmp_path / "t")), left=None)


def test_damage_further_in_names_the_file(plugin, tmp_path):
    path = tmp_path / "a.parquet"
    save(path, {"id": range(200)}, row_group_size=100)
    start = pq.read_metadata(path).row_group(1).column(0).dictionary_page_offset
    stored = path.read_bytes()
    path.write_bytes(stored[:start] + b"\xff" * 30 + stored[start + 30 :])
    with pytest.raises(Exception, match=r"FAILED_READ_FILE.*a\.parquet"):
        plugin.read.parquet(str(path)).collect()


def test_another_file_system(plugin, scan, tmp_path):
    count = 150_000
    save(
        tmp_path / "large.parquet",
        {name: pc.random(count, initializer=seed) for seed, name in enumerate("abc")},
        row_group_size=100_000,
    )
    save(tmp_path / "small.parquet", {"a": [0.5]})
    mount = {"fs.viewfs.mounttable.scans.link./data": tmp_path.as_uri()}

    def digest():
        frame = (
            plugin.read.options(**mount).schema("a double, b double, c double").parquet("viewfs://scans/data")
        )
        return frame.selectExpr("count(*)", "sum(hash(a, c))")

    assert scan(digest).metric(SCAN, "number of output rows") == count + 1
