"""The native Parquet write leaves what Spark's own leaves: names, schemas, footers, rows and metrics."""

import itertools
import os
import re
import threading
import time

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from file_checks import OFF, LastQuery, condition, save
from plugin_support import settings

WRITE = "CroupierWriteFiles"
COMMAND = "Execute InsertIntoHadoopFsRelationCommand"
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Tuning would give the plugin's writes other tasks than Spark's.
SAME_TASKS = {"spark.croupier.convertRows": "always", "spark.croupier.rebalanceWrites.enabled": "false"}


def data_files(directory):
    return sorted(directory.rglob("*.parquet"))


def has_data_files(directory):
    """Unlike rglob, this bears directories that vanish meanwhile."""
    return any(name.endswith(".parquet") for _, _, names in os.walk(directory) for name in names)


def describe(directory):
    """Every entry but Hadoop's checksums, with its permissions, and all that readers see of a data file."""
    entries = []
    for path in directory.rglob("*"):
        if path.suffix == ".crc":
            continue
        entry = [UUID.sub("ID", str(path.relative_to(directory))), oct(path.stat().st_mode)]
        if path.suffix == ".parquet":
            file = pq.ParquetFile(path, coerce_int96_timestamp_unit="us")
            footer = {key: value for key, value in file.metadata.metadata.items() if key != b"ARROW:schema"}
            codecs = {
                file.metadata.row_group(index).column(0).compression for index in range(file.num_row_groups)
            }
            schema = repr(file.schema).split("\n", 1)[1]
            entry += [schema, sorted(footer.items()), codecs, repr(file.read().to_pydict())]
        entries.append(entry)
    return sorted(entries, key=repr)


@pytest.fixture
def write(plugin, tmp_path):
    """Calls `action` with a directory, with the plugin off and on. Gives the plugin's directory."""
    numbers = itertools.count()

    def check(action, conf=None, native=True):
        theirs, ours = (tmp_path / f"{name}{next(numbers)}" for name in ["spark", "croupier"])
        with settings(plugin, SAME_TASKS | (conf or {})):
            with settings(plugin, OFF):
                action(str(theirs))
            action(str(ours))
        check.query = LastQuery(plugin)
        assert describe(ours) == describe(theirs)
        writers = {pq.read_metadata(path).created_by.split()[0] for path in data_files(ours)}
        assert writers == {"parquet-mr-croupier" if native else "parquet-mr"}
        return ours

    return check


def numbers(plugin, *columns, count=60, tasks=2):
    return plugin.range(0, count, 1, tasks).selectExpr("id", *columns)


@pytest.mark.parametrize("timestamps", ["INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"])
def test_every_type(plugin, write, timestamps):
    instant = "timestamp_micros((id - 30) * 1999999999999999)"
    columns = [
        "id % 2 = 0",
        "tinyint(id)",
        "smallint(id)",
        "int(id)",
        "float(id)",
        "double('NaN')",
        "string(id % 3)",
        "unhex(hex(id + 200))",
        "cast(id AS decimal(9, 2))",
        "cast(id AS decimal(18, 2))",
        "cast(-id AS decimal(19, 2))",
        "date_add(date'1500-01-01', int(id))",
        instant,
        "to_timestamp_ntz('1020-01-01 10:00:00')",
        "make_ym_interval(int(id))",
        "make_dt_interval(int(id))",
        "array(id, null)",
        "array(array(id))",
        f"map(string(id), array(named_struct('t', {instant})))",
        "named_struct('a', id, 'b', named_struct('c', 'x'))",
    ]
    frame = numbers(
        plugin,
        *(f"{column} AS plain{index}" for index, column in enumerate(columns)),
        *(f"if(id % 7 = 3, null, {column}) AS gaps{index}" for index, column in enumerate(columns)),
    ).withMetadata("id", {"parquet.field.id": 7, "comment": "é"})
    ours = write(frame.write.parquet, {"spark.sql.parquet.outputTimestampType": timestamps})
    if timestamps != "TIMESTAMP_MILLIS":
        with settings(plugin, OFF):
            written = plugin.read.parquet(str(ours)).orderBy("id")
            text = "to_json(struct(*))"
            assert written.selectExpr(text).collect() == frame.selectExpr(text).collect()


def test_partition_directories(plugin, write):
    frame = numbers(
        plugin,
        "array('', null, 'a/b=c%', 'é #', '..')[id % 5] AS text",
        "array(-0.0D, 1e20D)[id % 2] AS real",
        "timestamp_seconds(id div 30) AS at",
    )
    write(
        lambda path: (
            frame.write.partitionBy("text", "real", "at").option("timeZone", "Asia/Kolkata").parquet(path)
        )
    )
    assert write.query.metric(COMMAND, "number of dynamic part") == 16
    assert write.query.metric(COMMAND, "number of written files") == 16
    assert write.query.metric(COMMAND, "number of output rows") == 60
    assert write.query.last_stage().outputRecords() == 60
    write(frame.write.partitionBy("text").parquet, {"spark.sql.maxConcurrentOutputFileWriters": "10"})


@pytest.mark.parametrize("partitions", [[], ["part"]])
def test_records_per_file(plugin, write, partitions):
    frame = numbers(plugin, "id div 70000 AS part", count=150_000, tasks=1)
    ours = write(frame.write.partitionBy(*partitions).option("maxRecordsPerFile", 35_000).parquet)
    assert write.query.last_stage().outputBytes() == sum(path.stat().st_size for path in data_files(ours))


def test_files_end_at_a_size(plugin, tmp_path):
    frame = numbers(plugin, "md5(string(id)) AS text", count=50_000, tasks=1)
    with settings(plugin, SAME_TASKS):
        frame.write.option("croupier.mostFileBytes", 300_000).parquet(str(tmp_path / "t"))
    files = data_files(tmp_path / "t")
    assert len(files) > 3
    assert all(290_000 < path.stat().st_size < 400_000 for path in files[:-1])
    assert [id_ for path in files for id_ in pq.read_table(path)["id"].to_pylist()] == list(range(50_000))


def test_buckets(plugin, write):
    def bucketed(path, **options):
        writer = numbers(plugin, "id % 2 AS part", "string(id % 17) AS k", "-id AS down").write.partitionBy(
            "part"
        )
        writer.bucketBy(3, "k").sortBy("down").options(path=path, **options).saveAsTable("written")
        plugin.sql("DROP TABLE written")

    assert len(data_files(write(bucketed))) == 12
    write(lambda path: bucketed(path, __hive_compatible_bucketed_table_insertion__=True), native=False)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT /*+ MERGE(a) */ k, a.id FROM keyed a JOIN (SELECT id k FROM range(9)) b USING (k)",
        "SELECT k, rank() OVER (PARTITION BY k ORDER BY id) AS id FROM keyed",
        "SELECT k, max(string(id)) AS id FROM keyed GROUP BY k, id % 11",
    ],
)
def test_partitions_that_spark_finds_sorted_already(plugin, tmp_path, query):
    numbers(plugin, "id % 9 AS k", count=900).createOrReplaceTempView("keyed")
    with settings(plugin, SAME_TASKS):
        plugin.sql(query).write.partitionBy("k").parquet(str(tmp_path / "t"))
    assert WRITE in LastQuery(plugin).plan
    with settings(plugin, OFF):
        written = plugin.read.parquet(str(tmp_path / "t")).select("k", "id")
        assert sorted(written.collect()) == sorted(plugin.sql(query).collect())


def test_slices_of_scanned_columns(plugin, write, tmp_path):
    """Dictionary codes and nested columns, cut at rows that are no multiple of eight."""
    rows = range(3000)
    columns = {
        "part": [n // 1001 for n in rows],
        "coded": [None if n % 5 == 0 else f"v{n % 3}" for n in rows],
        "at": pa.array([None if n % 7 == 0 else -1500 * (n % 4) for n in rows], pa.timestamp("us", "UTC")),
        "deep": [None if n % 11 == 0 else {"l": [[n, None]] * (n % 3), "b": n % 2 == 0} for n in rows],
        "map": pa.array([[(n, "x")] * (n % 2) for n in rows], pa.map_(pa.int32(), pa.string())),
    }
    source = plugin.read.parquet(save(tmp_path / "source.parquet", columns, row_group_size=777))
    writer = source.write.option("maxRecordsPerFile", 333)
    write(writer.parquet, {"spark.sql.parquet.outputTimestampType": "TIMESTAMP_MILLIS"})
    write(writer.partitionBy("part").parquet)


def test_empty_input_leaves_a_schema(plugin, write):
    assert len(data_files(write(numbers(plugin, tasks=3).where("id > 100").write.parquet))) == 1
    assert len(data_files(write(numbers(plugin, tasks=3).where("id > 50").write.parquet))) == 2
    assert len(data_files(write(numbers(plugin, count=0).write.parquet))) == 1


def test_save_modes(plugin, write):
    def steps(path):
        def writer(parts):
            return numbers(plugin, f"id % {parts} AS part").write.partitionBy("part")

        writer(5).parquet(path)
        writer(3).mode("overwrite").parquet(path)
        writer(2).mode("append").parquet(path)
        writer(1).mode("overwrite").option("partitionOverwriteMode", "dynamic").parquet(path)
        writer(4).mode("ignore").parquet(path)
        assert condition(lambda: writer(4).parquet(path)) == "PATH_ALREADY_EXISTS"

    assert len(data_files(write(steps))) == 8


def test_static_partitions_and_custom_locations(plugin, write):
    def insert(path):
        plugin.sql(
            f"CREATE TABLE placed (ID bigint) USING parquet PARTITIONED BY (a int, b int) LOCATION '{path}/t'"
        )
        plugin.sql(f"ALTER TABLE placed ADD PARTITION (a = 1, b = 1) LOCATION '{path}/elsewhere'")
        plugin.sql("INSERT INTO placed PARTITION (a = 1, b) SELECT id, id % 3 FROM range(0, 9, 1, 1)")
        assert plugin.table("placed").count() == 9
        plugin.sql("DROP TABLE placed")

    assert len(data_files(write(insert) / "elsewhere")) == 1


@pytest.mark.parametrize("codec", ["none", "gzip", "zstd", "lz4_raw"])
def test_codecs(plugin, write, codec):
    ours = write(numbers(plugin, "array(id) AS nested", tasks=1).write.option("compression", codec).parquet)
    with settings(plugin, OFF):
        assert plugin.read.parquet(str(ours)).selectExpr("sum(id + nested[0])").first()[0] == 3540


def test_encodings_are_plain_unless_asked(plugin, write):
    def encodings(conf):
        frame = numbers(plugin, "concat('prefix', id) AS text", count=5000, tasks=1)
        (file,) = data_files(write(frame.write.option("parquet.block.size", 10_000).parquet, conf))
        chunks = duckdb.sql(f"SELECT encodings FROM parquet_metadata('{file}')").fetchall()
        return chunks, "".join(itertools.chain(*chunks))

    chunks, used = encodings({})
    assert len(chunks) > 4
    assert "DELTA" not in used
    assert "DELTA" in encodings({"spark.croupier.parquet.deltaEncodings": "true"})[1]


@pytest.mark.parametrize(
    ("column", "options", "conf"),
    [
        ("id AS n", {"parquet.bloom.filter.enabled#id": "true"}, {}),
        ("id AS n", {"compression": "lz4"}, {}),
        ("array(id) AS n", {}, {"spark.sql.parquet.writeLegacyFormat": "true"}),
        ("struct(timestamp'2020-01-01' a, timestamp_ntz'2020-01-01' b) AS n", {}, {}),
    ],
)
def test_what_the_engine_would_not_follow_stays_in_spark(plugin, write, column, options, conf):
    write(numbers(plugin, column).write.options(**options).parquet, conf, native=False)


def test_a_failed_write_leaves_nothing(plugin, tmp_path):
    frame = numbers(plugin, "10 div (id - 150000) AS n", count=200_000, tasks=1)
    with settings(plugin, SAME_TASKS):
        writer = frame.write.option("maxRecordsPerFile", 10_000).mode("append")
        assert condition(lambda: writer.parquet(str(tmp_path))) == "DIVIDE_BY_ZERO"
    assert WRITE in LastQuery(plugin).plan
    assert list(tmp_path.iterdir()) == []


def test_a_cancelled_write_commits_nothing(plugin, tmp_path):
    finished = threading.Event()

    def cancel_once_writing():
        while not finished.wait(0.05):
            if has_data_files(tmp_path):
                plugin.sparkContext.cancelAllJobs()

    canceller = threading.Thread(target=cancel_once_writing)
    canceller.start()
    try:
        with settings(plugin, SAME_TASKS), pytest.raises(Exception, match="cancel"):
            numbers(plugin, count=10**12, tasks=1).write.mode("append").parquet(str(tmp_path))
    finally:
        finished.set()
        canceller.join()
    assert WRITE in LastQuery(plugin).plan
    # The task aborts after its job has failed.
    for _ in range(1200):
        if not has_data_files(tmp_path):
            return
        time.sleep(0.1)
    pytest.fail("the killed task left its file")


def test_another_file_system(plugin, write, tmp_path):
    mount = {"fs.viewfs.mounttable.writes.link./data": tmp_path.as_uri()}
    writer = numbers(plugin, "id % 2 AS part", "sha2(string(id), 512) AS text", count=20_000).write.options(
        **mount
    )
    ours = write(
        lambda path: writer.partitionBy("part").parquet(path.replace(str(tmp_path), "viewfs://writes/data"))
    )
    assert all((path.parent / f".{path.name}.crc").exists() for path in data_files(ours))
