"""PySpark code whose answers must be the same on Croupier. Each `case_` function is one test."""

import contextlib
import datetime
import functools
import io
import operator
from decimal import Decimal

from pyspark.sql import Row, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.functions import broadcast, col, lit


@functools.cache
def sales(spark):
    rows = [
        (
            i,
            None if i % 11 == 0 else i % 7,
            ["tea", "Café", "it's", None, "a b"][i % 5],
            None if i % 13 == 0 else i * 1.25,
            datetime.date(2024, 1, 28) + datetime.timedelta(days=i % 6),
            datetime.datetime(2024, 3, 1, i % 24, 30, 5, 250),
            Decimal(i * 37) / 100,
        )
        for i in range(60)
    ]
    columns = "id BIGINT, user INT, item STRING, price DOUBLE, day DATE, ts TIMESTAMP, tax DECIMAL(9,2)"
    return spark.createDataFrame(rows, columns).cache()


@functools.cache
def users(spark):
    rows = [(user, f"user {user}", user % 2) for user in [0, 1, 2, 2, 3, 9]] + [(None, "nobody", None)]
    return spark.createDataFrame(rows, "user INT, name STRING, team INT").cache()


def ordered(df):
    return df.dtypes, df.collect()


def unordered(df):
    return df.dtypes, sorted(df.collect(), key=repr)


def by_partition(df):
    return df.rdd.getNumPartitions(), unordered(df.withColumn("partition", F.spark_partition_id()))


def printed(function, *arguments, **options):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        function(*arguments, **options)
    return text.getvalue()


def case_operators_and_their_names(spark):
    df = sales(spark)
    return ordered(
        df.select(
            df.id + 1 - df.user * 2,
            10 - (df["id"] - 3),
            col("id") / 4 % 3,
            -df.price,
            df.tax * 1.5,
            (df.id > 5) & ~(df.user == 2) | (df.item != "tea"),
            df.user.eqNullSafe(None),
            df.item.isNull(),
            df.user.isin(1, 2),
            df.id.between(3, 9),
            df.item.like("%a%"),
            df.item.rlike("^[ti]"),
            df.item.startswith("t"),
            df.item.substr(2, 2),
            df.id.cast("string"),
            (df.id + 1).cast(T.IntegerType()),
            F.when(df.user < 2, "low").when(df.user < 5, df.item).otherwise("high"),
            F.expr("id * 2 AS twice -- a comment"),
            (df.user**2).alias("square"),
            (F.expr("id + 1") * 2).alias("grouped"),
        )
    )


def case_literals(spark):
    values = [None, True, -5, 2**40, 0.1, 1e300, float("inf"), "a'\\\"`\n%é", b"\0\xff", Decimal("-1.50")]
    values += [datetime.date(1500, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5, 6), [1, 2]]
    values += [datetime.timedelta(days=-2, microseconds=7)]
    return ordered(spark.range(1).select([lit(value).alias(f"c{i}") for i, value in enumerate(values)]))


def case_functions(spark):
    words = F.split(F.concat_ws("-", "item", "user"), "-")
    expressions = [
        F.upper("item"),
        F.length("item"),
        F.trim("item", lit("ta")),
        F.substring("item", 2, 2),
        F.lpad("item", 6, "*"),
        F.instr("item", "a"),
        F.locate("a", "item"),
        F.regexp_replace("item", "[aeiou]", "_"),
        F.regexp_extract("item", r"(\w)(\w)", 2),
        F.translate("item", "ta", "xy"),
        F.round("price", 1),
        F.bround("price"),
        F.floor("price"),
        F.pmod("id", 4),
        F.greatest("id", "user"),
        F.coalesce("user", lit(-1)),
        F.hash("id", "item"),
        F.year("day"),
        F.date_add("day", 40),
        F.datediff("ts", "day"),
        F.date_format("ts", "yyyy/MM/dd HH"),
        F.date_trunc("hour", "ts"),
        F.trunc("day", "month"),
        F.to_date(lit("02.03.2024"), "dd.MM.yyyy"),
        F.unix_timestamp("ts"),
        F.timestamp_diff("hour", "day", "ts"),
        words,
        words[0],
        F.size(words),
        F.element_at(words, -1),
        F.array_contains(words, "tea"),
        F.sort_array(F.array("id", "user"), False),
        F.create_map(lit("k"), "price"),
        F.struct("id", col("item").alias("what")),
        F.struct("id", "item")["item"],
        F.struct("id", "item").getField("id"),
    ]
    return ordered(sales(spark).select([each.alias(f"c{i}") for i, each in enumerate(expressions)]))


def case_reshaping(spark):
    df = sales(spark).withColumn("ID", col("id") * 2).withColumn("copy", col("user")).drop("ts", "absent")
    df = df.withColumnRenamed("item", "a.b").filter("price > 5").where(col("`a.b`").isNotNull())
    exploded = df.select("id", F.posexplode(F.array("user", "copy"))).selectExpr("*", "pos + col AS sum")
    return ordered(df), ordered(exploded), df.count(), df.first(), df.limit(3).toDF(*"abcdefg").collect()


def case_a_filter_or_a_sort_may_use_a_dropped_column(spark):
    df = sales(spark)
    totals = df.groupBy("user").agg(F.sum("id").alias("total"))
    return [
        ordered(df.select("item").filter(df.id > 50).orderBy(F.desc("id"))),
        ordered(df.withColumn("id", -df.id).drop("price").select("id").filter("price < 9").sort(df.id)),
        ordered(totals.orderBy(F.sum("id").desc())),
    ]


def case_joins_on_common_columns(spark):
    kinds = ["inner", "left", "right_outer", "outer", "left_semi", "anti"]
    return [unordered(sales(spark).select("id", "user").join(users(spark), "user", how)) for how in kinds]


def case_joins_on_conditions(spark):
    s, u = sales(spark), users(spark)
    joined = s.join(broadcast(u), [s.user == u.user, s.id > u.team * 20], "left")
    return [
        unordered(joined.select(s.user, u.user, u["name"], "id")),
        unordered(joined.drop(u.user).drop("ts")),
        unordered(s.hint("merge").join(u, ["user"], "left").select(s["*"], u.user)),
        s.crossJoin(u).count(),
    ]


def case_self_joins(spark):
    s = sales(spark)
    top = s.groupBy("user").agg(F.max("price").alias("top"))
    a, b = s.alias("a"), s.alias("b")
    return [
        unordered(a.join(b, col("a.id") == col("b.user")).select("a.id", "b.id", "b.item")),
        unordered(s.join(top, s.user == top.user).select("id", "top")),
        unordered(top.join(s.filter("id > 9").filter("id < 30"), s.user == top.user).select("id", "top")),
        s.join(s, "id").count(),
        printed(
            a.join(b, col("a.id") == col("b.user")).select("a.item", "b.item", "b.id").orderBy("id").show, 5
        ),
    ]


def case_aggregates(spark):
    s = sales(spark)
    measures = [F.count("*"), F.sum("price"), F.mean("tax"), F.countDistinct("day"), F.min("ts")]
    measures += [F.sort_array(F.collect_set("user")).alias("users"), F.round(F.stddev("price"), 6)]
    return [
        unordered(s.groupBy("item", (s.id % 2).alias("odd")).agg(*measures)),
        unordered(s.groupBy(["user"]).count().filter(col("count") > 7)),
        unordered(s.groupby(F.month("day")).agg({"price": "max"})),
        unordered(s.groupBy("user").sum()),
        unordered(s.rollup("item", "user").avg("id")),
        ordered(s.agg(F.max("item"), F.count(lit(1)))),
    ]


def case_duplicates_and_sets(spark):
    s, u = sales(spark), users(spark)
    return [
        unordered(s.select("user", "item").distinct()),
        unordered(u.dropDuplicates(["user"])),
        ordered(u.union(s.select("id", "item", "user")).union(u)),
        ordered(u.unionByName(s.select("item", "user").limit(2), allowMissingColumns=True)),
        unordered(u.select("user").subtract(s.select("user"))),
    ]


def case_missing_values(spark):
    s = sales(spark).select(
        "id", "user", "item", F.when(col("id") == 2, float("nan")).otherwise(col("price"))
    )
    s = s.toDF("id", "user", "item", "price")
    return ordered(s.dropna()), ordered(s.na.fill(-1.5).fillna({"item": "?"}))


def case_windows(spark):
    by_user = Window.partitionBy("user")
    in_order = by_user.orderBy(col("price").desc_nulls_last(), "id")
    df = sales(spark).select(
        "id",
        F.row_number().over(in_order),
        F.rank().over(by_user.orderBy("day")),
        F.sum("price").over(by_user),
        F.sum("id").over(in_order),
        F.lag("item", 2, "none").over(in_order),
        F.avg("id").over(in_order.rowsBetween(-1, 1)),
        F.last("item", ignorenulls=True)
        .over(in_order.rowsBetween(Window.unboundedPreceding, 0))
        .alias("last"),
    )
    latest = sales(spark).withColumn("n", F.row_number().over(in_order)).filter("n = 1").drop("n")
    return unordered(df), unordered(latest)


def case_windows_over_ranges_of_values(spark):
    orders = [col("user"), col("user").desc(), col("user").asc_nulls_last(), col("id").desc()]
    frames = [(-2, 0), (1, 3), (Window.unboundedPreceding, -1), (-1, Window.unboundedFollowing)]
    windows = [
        Window.partitionBy("item").orderBy(key).rangeBetween(*each) for key in orders for each in frames
    ]
    return unordered(sales(spark).select("id", *(F.sum("id").over(window) for window in windows)))


def case_sorts(spark):
    s = sales(spark)
    return [
        ordered(s.orderBy("item", "id", ascending=[False, True])),
        ordered(s.sort(s.user.asc_nulls_last(), -1).limit(12)),
        ordered(s.repartition(3, "user").sortWithinPartitions(F.desc("id"))),
    ]


def case_partitions(spark):
    s = sales(spark).select("id", "user", "item", "day", "tax")
    ranges = s.repartitionByRange(4, F.desc("id")).sortWithinPartitions(F.desc("id"))
    return [
        by_partition(s),
        by_partition(s.repartition(5, "item", "day", "tax")),
        by_partition(s.repartition(7, s.id % 9).cache()),
        by_partition(s.hint("repartition", 3, "user").union(s)),
        by_partition(spark.range(0, 50, 3, 6).coalesce(4)),
        ranges.rdd.getNumPartitions(),
        ordered(ranges),
        s.repartition(9).rdd.getNumPartitions(),
        s.repartition(9).coalesce(20).rdd.getNumPartitions(),
        s.repartition("user").rdd.getNumPartitions(),
        ordered(spark.range(0, 6, 1, 2).select(F.rand(7).alias("r"), F.monotonically_increasing_id())),
    ]


def case_types_are_inferred(spark):
    nested = [
        Row(n=1, point=Row(x=1.5, tags=["a", None]), counts={"k": 2}, raw=b"x", gap=datetime.timedelta(1)),
        Row(n=None, point=None, counts={}, raw=None, gap=None),
    ]
    schema = T.StructType([T.StructField("a", T.ArrayType(T.ShortType()))]).add("b", T.DecimalType(5, 1))
    return [
        ordered(spark.createDataFrame(nested)),
        ordered(spark.createDataFrame([(None, Decimal("1.5"), True), ("x", None, False)], ["a", "b"])),
        ordered(spark.createDataFrame([{"b": 1, "a": "x"}, {"c": 2.5}])),
        ordered(spark.createDataFrame([([1, 2], Decimal("1.25")), (None, None)], schema)),
        ordered(spark.createDataFrame([Row(b=1, a=2)], "a int, b int")),
        ordered(spark.createDataFrame([3, 4], "int")),
        ordered(spark.createDataFrame([], "a int")),
        printed(spark.createDataFrame(nested).printSchema),
    ]


def case_show(spark):
    s = sales(spark).withColumn("long", F.repeat("item", 9))
    odd = spark.createDataFrame([("日本語\n", b"ab", [1, 2])], "a string, b binary, c array<int>")
    return [
        printed(s.show, 6),
        printed(s.show, 1, False),
        printed(s.show, 2, vertical=True),
        printed(odd.show),
        repr(s),
        [repr(row) for row in s.take(2)],
        s.head().asDict(),
    ]


def case_views_and_sql(spark):
    sales(spark).createOrReplaceTempView("api_sales")
    cheap = spark.sql("SELECT id, user FROM api_sales WHERE price < 20")
    cheap.createOrReplaceTempView("api_sales")
    spark.catalog.cacheTable("api_sales")
    answers = [spark.catalog.isCached("api_sales"), ordered(spark.table("api_sales").select("api_sales.id"))]
    spark.catalog.uncacheTable("api_sales")
    answers += [spark.catalog.isCached("api_sales"), spark.catalog.dropTempView("api_sales")]
    return [*answers, spark.catalog.tableExists("api_sales"), ordered(cheap)]


def case_settings(spark):
    before = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    try:
        df = sales(spark).select("ts", F.hour("ts")).limit(2)
        return before, spark.conf.get("a.note", "none"), ordered(df), df.toPandas()["ts"].tolist()
    finally:
        spark.conf.set("spark.sql.session.timeZone", before)


def case_to_arrow_and_pandas(spark):
    s = sales(spark).limit(14)
    table, frame = s.toArrow(), s.toPandas()
    return table.schema.types, table.to_pylist(), list(frame.columns), frame.astype(str).values.tolist()


def case_long_chains(spark):
    df = functools.reduce(lambda df, i: df.withColumn("id", col("id") + i), range(30), spark.range(3))
    return ordered(df.filter(functools.reduce(operator.or_, (col("id") == i for i in range(200, 437)))))
