"""PySpark code whose files must be the same on Croupier. Each `case_` function is one test."""

import re
from collections import defaultdict

import pyarrow.parquet as pq
from pyspark.sql import functions as F


def events(spark):
    return spark.range(0, 200, 1, 2).selectExpr("id", "id * 7 % 31 AS user", "concat('d/', id % 3) AS day")


def files(folder):
    """The ids in each file, by its directory and its partition's number."""
    found = defaultdict(list)
    for path in sorted(folder.rglob("*.parquet")):
        place = str(path.parent.relative_to(folder)), path.name[:10]
        found[place].append(pq.ParquetFile(path).read()["id"].to_pylist())
    return dict(found)


def rows(df):
    return df.dtypes, sorted(df.collect(), key=repr)


def case_partitions_become_files(spark, folder):
    df = events(spark).repartition(4, "user").sortWithinPartitions(F.desc("id"))
    df.write.option("maxRecordsPerFile", 30).parquet(str(folder / "flat"))
    df.cache().write.parquet(str(folder / "cached"))
    df.unpersist()
    return files(folder / "flat"), files(folder / "cached")


def case_each_directory_keeps_the_partitions(spark, folder):
    df = events(spark).repartition(3, "user").sortWithinPartitions("day", F.desc("id"))
    df.write.partitionBy("day").parquet(str(folder))
    return files(folder), rows(spark.read.parquet(str(folder)).filter("day = 'd/1'"))


def case_modes(spark, folder):
    df, path = events(spark), str(folder)
    df.write.partitionBy("day").parquet(path)
    before = spark.read.parquet(path)
    df.limit(5).write.mode("ignore").partitionBy("day").parquet(path)
    df.filter("id < 7").write.mode("append").partitionBy("day").parquet(path)
    counts = [before.count(), spark.read.parquet(path).count()]
    one_day = df.filter("id = 1").write.mode("overwrite").partitionBy("day")
    one_day.option("partitionOverwriteMode", "dynamic").parquet(path)
    counts.append(spark.read.parquet(path).count())
    df.filter("id = 1").write.parquet(path, mode="overwrite", partitionBy="day")
    return counts, rows(spark.read.parquet(path))


def case_buckets_and_tables(spark, folder):
    df = events(spark).repartition(4, "user")
    df.write.bucketBy(4, "user").sortBy("user", "id").option("path", str(folder)).saveAsTable("api_buckets")
    buckets = {
        re.search(r"_(\d{5})\.", path.name)[1]: pq.read_table(path)["id"].to_pylist()
        for path in folder.glob("*.parquet")
    }
    answers = [buckets, rows(spark.table("api_buckets"))]
    spark.sql("DROP TABLE api_buckets")

    for _ in range(2):
        df.write.partitionBy("user").saveAsTable("api_managed")
        table = spark.table("api_managed")
        more = df.select("day", "user", "id").filter("id < 3")
        more.write.mode("append").partitionBy("user").saveAsTable("api_managed")
        answers.append(rows(table))
        spark.sql("DROP TABLE api_managed")
    return answers, len(list(folder.glob("*.parquet")))


def case_csv(spark, folder):
    df = events(spark).filter("id < 5").withColumn("note", F.when(F.col("id") > 1, "a;b")).coalesce(1)
    plain, headed = str(folder / "plain"), str(folder / "headed")
    df.write.csv(plain)
    df.write.option("header", True).csv(headed, sep=";")
    return [
        [path.read_text() for path in sorted(folder.rglob("*.csv"))],
        rows(spark.read.csv(plain)),
        rows(spark.read.schema("a INT, b DOUBLE, c STRING, d STRING").csv(plain)),
        rows(spark.read.csv(headed, header=True, sep=";")),
        rows(spark.read.format("csv").options(header="true", inferSchema="true", delimiter=";").load(headed)),
    ]


def case_json_and_declared_columns(spark, folder):
    events(spark).filter("id < 5").write.json(str(folder))
    declared = spark.read.schema("user INT, absent STRING, id BIGINT").json(str(folder))
    return rows(spark.read.json(str(folder))), rows(declared)
