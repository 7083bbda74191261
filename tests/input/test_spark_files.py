"""Files that Spark wrote, and ours as Spark reads them."""

import pytest

OLD = """
    SELECT id, date(t) AS d, timestamp(t) AS t, array(named_struct('d', date(t), 't', timestamp(t))) AS nested
    FROM VALUES (1, '0001-01-01 00:00:00'), (2, '0300-02-28 12:00:00'), (3, '1000-03-01 01:02:03.456'),
      (4, '1500-03-01 00:00:00'), (5, '1582-10-04 23:59:59'), (6, '1582-10-15 00:00:00'),
      (7, '1850-06-01 12:00:00'),
      (8, '1899-12-31 12:00:00'), (9, '2024-01-31 10:00:00'), (10, NULL) AS v(id, t)"""
MIXED = r"""
    SELECT id, s, CAST(id * 1.25 AS DECIMAL(12, 2)) AS n, date(t) AS d, timestamp(t) AS t
    FROM VALUES (1, 'say "hi", then\\', '1969-12-31 23:59:58.5'), (2, '', '2024-01-31 10:00:00.123456'),
      (3, NULL, '1950-01-01 00:00:00.25'), (4, 'é', NULL) AS v(id, s, t)"""


def as_text(frame):
    return sorted(frame.selectExpr("to_json(struct(*))").collect())


@pytest.fixture
def configure(spark):
    before = {}

    def set_all(settings):
        for key, value in settings.items():
            before.setdefault(key, spark.conf.get(key))
            spark.conf.set(key, value)

    yield set_all
    set_all(before)


@pytest.mark.parametrize(
    ("zone", "encoding"),
    [("UTC", "INT96"), ("America/Los_Angeles", "TIMESTAMP_MICROS"), ("Europe/Paris", "INT96")],
)
def test_old_calendar_values_stay_what_spark_reads(spark, configure, read, tmp_path, zone, encoding):
    configure(
        {
            "spark.sql.session.timeZone": zone,
            "spark.sql.parquet.outputTimestampType": encoding,
            "spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY",
            "spark.sql.parquet.int96RebaseModeInWrite": "LEGACY",
        }
    )
    spark.sql(OLD).coalesce(1).write.parquet(str(tmp_path / "t"))
    assert as_text(spark.read.parquet(str(read.copy(tmp_path / "t")))) == as_text(
        spark.read.parquet(str(tmp_path / "t"))
    )


def test_sparks_orc(spark, read, tmp_path):
    frame = spark.sql(OLD).selectExpr("id", "d", "nested.d AS days", "CAST(t AS TIMESTAMP_NTZ) AS clock")
    frame = frame.join(spark.sql(MIXED).select("id", "s", "n", "t"), "id", "left")
    frame.coalesce(1).write.orc(str(tmp_path / "t"))
    assert as_text(spark.read.parquet(str(read.copy(tmp_path / "t")))) == as_text(frame)


@pytest.mark.parametrize("format_", ["csv", "json"])
def test_sparks_text(spark, read, tmp_path, format_):
    frame = spark.sql(MIXED)
    frame.coalesce(1).write.option("timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX").format(format_).save(
        str(tmp_path / "t")
    )
    copy = read.copy(tmp_path / "t", "--schema", frame.schema.toDDL().replace(" NOT NULL", ""))
    assert as_text(spark.read.parquet(str(copy))) == as_text(frame)


@pytest.mark.parametrize(
    ("format_", "codec"), [("orc", "snappy"), ("orc", "lz4"), ("json", "gzip"), ("csv", "gzip")]
)
def test_spark_reads_our_files(spark, read, tmp_path, format_, codec):
    frame = spark.sql(MIXED.replace(".5'", "'").replace(".25'", "'") if format_ == "orc" else MIXED)
    frame.coalesce(1).write.parquet(str(tmp_path / "t"))
    written = read.copy(tmp_path / "t", "--format", format_, "--compression", codec)
    reader = spark.read if format_ == "orc" else spark.read.schema(frame.schema)
    copy = reader.options(header=True, escape='"').format(format_).load(str(written))
    # Spark reads "" in CSV as null, even in its own files.
    assert as_text(copy) == as_text(frame.replace("", None) if format_ == "csv" else frame)
