"""What DataFrames promise beyond the answers that PySpark checks."""

import functools
import pickle

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import croupier as cr
from croupier import Row, Window
from croupier import functions as F

TEXT = st.text(
    st.sampled_from("`'\"\\.,;*()%_-/ \n\0é日a0") | st.characters(codec="utf-8"), min_size=1, max_size=8
)
NAMES = TEXT.filter(lambda text: "\0" not in text) | st.sampled_from(["select", "null", "DataFrame#1#1#0"])


@pytest.fixture(scope="module")
def shared():
    return cr.Session()


@pytest.fixture
def session(tmp_path):
    with cr.Session({"spark.sql.warehouse.dir": tmp_path / "warehouse"}) as made:
        yield made


def plan_of(df):
    return df._frame.explain(False)


@settings(max_examples=150, deadline=None)
@given(name=NAMES, value=TEXT)
def test_names_and_literals_stay_text(shared, name, value):
    quoted = "`" + name.replace("`", "``") + "`"
    df = shared.createDataFrame([(value,)], [name])
    assert df.filter(F.col(quoted) == value).orderBy(df[quoted]).groupBy(quoted).count().collect() == [
        (value, 1)
    ]
    renamed = df.withColumn(name, F.lit(value)).alias(name).select(F.struct(quoted).alias(name))
    assert renamed.first().asDict(True) == {name: {name: value}}
    assert df.join(df, name).dropDuplicates([name]).columns == [name]


def test_an_expression_cannot_reach_beyond_itself(session):
    for text in "1) FROM range(9", "id; DROP TABLE t", "id, id", "id /* open":
        with pytest.raises(cr.AnalysisException):
            session.range(1).select(F.expr(text) + 1)
    with pytest.raises(cr.AnalysisException):
        session.range(1).select(F.col("id").cast("int) + (1"))


def test_a_table_name_cannot_leave_the_warehouse(session, tmp_path):
    with pytest.raises(ValueError, match="letters, digits and _"):
        session.range(1).write.saveAsTable("`../outside`")
    assert list(tmp_path.iterdir()) == []


def test_a_mistake_is_found_when_the_step_is_made(session):
    df, other = session.range(3), session.range(3)
    mistakes = {
        "^there is no column 'nope'; the columns are id$": lambda: df.select("nope"),
        "belongs to another DataFrame": lambda: df.select(other.id),
        "ambiguous": lambda: df.filter("id > 0").crossJoin(df.filter("id < 2")).select(df.id),
        "not a join type": lambda: df.join(other, "id", "sideways"),
        "one side has 1 column and the other has 2": lambda: df.union(other.withColumn("b", F.lit(1))),
        "different sessions": lambda: df.union(cr.Session().range(1)),
        "cannot make 0 partitions": lambda: df.repartition(0),
        "needs an ORDER BY": lambda: df.select(F.rank().over(Window.partitionBy("id"))),
        "option nullvalue 'x' is not supported": lambda: session.read.csv("any", nullValue="x"),
        "no truth value": lambda: df.filter(df.id > 1 and df.id < 2),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=message):
            mistake()


def test_python_values_that_do_not_fit_name_their_column(session):
    with pytest.raises(TypeError, match="column _2: no type suits its float and int values"):
        session.createDataFrame([(1, 1), (2, 2.5)], ["a", "b"])
    with pytest.raises(ValueError, match="column a: a value does not fit tinyint"):
        session.createDataFrame([(300,)], "a tinyint")
    with pytest.raises(TypeError, match="column a.b: 'x' is a str, not a int"):
        session.createDataFrame([({"b": "x"},)], "a struct<b: int>")
    with pytest.raises(ValueError, match="one value for each of a, b"):
        session.createDataFrame([(1, 2), (3,)], "a int, b int")


def test_cached_rows_serve_later_queries_until_they_are_let_go(session, tmp_path):
    session.range(100).write.parquet(tmp_path / "t")
    df = session.read.parquet(tmp_path / "t").withColumn("key", F.col("id") % 4).repartition(4, "key")
    counts = df.groupBy("key").count()
    assert df.cache().count() == 100
    assert "Exchange" not in plan_of(counts)

    session.range(5).write.mode("append").parquet(tmp_path / "t")
    assert df.count() == 105
    for path in (tmp_path / "t").glob("*.parquet"):
        path.unlink()
    assert sum(row["count"] for row in counts.collect()) == 105
    assert df.select("key").filter("id < 2").count() == 4
    with pytest.raises(OSError, match="part-"):
        df.unpersist().collect()


def test_buckets_and_hints_reach_the_plan(session):
    for name in "ab":
        session.range(100).write.bucketBy(4, "id").saveAsTable(name)
    a, b = session.table("a"), session.table("b")
    session.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
    assert "Exchange" not in plan_of(a.join(b, "id"))
    assert "Broadcast" in plan_of(a.join(cr.broadcast(b).filter("id > 1"), "id"))
    with pytest.warns(cr.CroupierWarning, match="hint SKEW is unknown") as notices:
        a.hint("SKEW")
    assert notices[0].filename == __file__


def test_a_writer_option_does_not_outlast_its_write(session, tmp_path):
    df = session.range(10).coalesce(1)
    df.write.option("maxRecordsPerFile", 2).parquet(tmp_path / "many")
    df.write.parquet(tmp_path / "one")
    assert [len(list((tmp_path / name).glob("*.parquet"))) for name in ("many", "one")] == [5, 1]


def test_random_numbers_are_the_same_in_each_action(session):
    df = session.range(5).select(F.rand(), F.expr("rand()"), F.expr("rand()"))
    assert df.collect() == df.collect()
    assert len(set(df.first())) == 3


def test_long_and_branching_chains(session):
    df = functools.reduce(lambda df, _: df.withColumn("id", df.id + 1), range(400), session.range(1))
    assert df.collect() == [(400,)]
    assert functools.reduce(cr.DataFrame.union, [session.range(2) for _ in range(1100)]).count() == 2200
    doubled = functools.reduce(lambda df, _: df.union(df).distinct(), range(40), session.range(3))
    assert doubled.count() == 3
    with pytest.raises(ValueError, match="stacks more than 1,000 operators"):
        functools.reduce(lambda df, _: df.filter("id > 0"), range(3100), session.range(1)).count()


def test_a_range_of_values_reaches_across_the_chunks_of_a_long_window():
    rows = 600_000
    df = cr.Session({"spark.croupier.engineMemory": "64m"}).range(rows).withColumn("key", F.expr("id DIV 3"))
    for start, end in (-50_000, -2), (0, 1):
        seen = F.count("*").over(Window.orderBy("key").rangeBetween(start, end))
        within = F.least(df.key + end, F.lit(rows // 3 - 1)) - F.greatest(df.key + start, F.lit(0)) + 1
        assert df.select(seen == 3 * F.greatest(within, F.lit(0))).distinct().collect() == [(True,)]


def test_a_range_of_dates_counts_days(session):
    df = session.range(5).select(F.date_add(F.current_date(), (F.col("id") * 2).cast("int")).alias("day"))
    counts = df.select(F.count("*").over(Window.orderBy("day").rangeBetween(-4, 0)))
    assert counts.collect() == [(1,), (2,), (3,), (3,), (3,)]


def test_pandas_and_rows_go_both_ways(session):
    frame = pd.DataFrame({"n": [1, 2], "s": ["a", None], "x": [0.5, float("nan")]}, index=[7, 9])
    df = session.createDataFrame(frame)
    assert df.collect() == [Row(n=1, s="a", x=0.5), Row(n=2, s=None, x=None)]
    pd.testing.assert_frame_equal(df.toPandas(), frame.reset_index(drop=True))
    assert session.createDataFrame(pa.table(df), "a int, b string, c float").dtypes[0] == ("a", "int")
    assert pickle.loads(pickle.dumps(df.first())).s == "a"
    assert list(df.toLocalIterator()) == df.rdd.collect() == session.createDataFrame(df.rdd).collect()


def test_settings(session):
    session.conf.set("spark.sql.shuffle.partitions", 3)
    assert session.conf.get("spark.sql.shuffle.partitions") == "3"
    session.sql("RESET")
    assert session.conf.get("spark.sql.shuffle.partitions") == "200"
    with pytest.raises(ValueError, match="spark.sql.shuffle.partitions"):
        session.conf.set("spark.sql.shuffle.partitions", "many")
    with cr.Session.builder.master("local[1]").appName("first").getOrCreate() as first:
        assert cr.Session.builder.getOrCreate() is first
        assert first.range(9).rdd.getNumPartitions() == 1
    assert cr.Session.getActiveSession() is None


def test_each_function_is_one_that_the_engine_has(session):
    one = session.range(1)
    for name, function in vars(F).items():
        if callable(function) and function.__module__ == "croupier.functions._make":
            try:
                one.select(F.call_function(function.__name__))
            except cr.AnalysisException as error:
                assert "not supported" not in str(error) and "no function" not in str(error), name
    with pytest.raises(cr.AnalysisException, match="not supported|no function"):
        one.select(F.call_function("absent"))
