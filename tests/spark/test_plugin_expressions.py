"""Over the table of edge values, native expressions give the values and the errors that Spark gives."""

import re

import pytest
from expression.edge_values import EDGE_VIEW, ZONE
from expression.random_expressions import random_expressions, type_pairings
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql.functions import col
from spark.plugin_support import ON, explained, final_plan, same_answers, settings
from sql.case_files import CASES, statements

FAILURES = (PySparkException, Py4JJavaError)
MODES = {"ansi": {}, "legacy": {"spark.sql.ansi.enabled": "false"}}
PLAIN = {"spark.sql.adaptive.enabled": "false", "spark.sql.codegen.wholeStage": "false"}


@pytest.fixture(scope="module")
def session(spark, tmp_path_factory):
    session = spark.newSession()
    for key, value in (PLAIN | {"spark.sql.session.timeZone": ZONE}).items():
        session.conf.set(key, value)
    session.sql(EDGE_VIEW)
    path = str(tmp_path_factory.mktemp("edge") / "edge")
    session.table("edge").coalesce(1).write.option("datetimeRebaseMode", "CORRECTED").parquet(path)
    session.read.parquet(path).createOrReplaceTempView("edge")
    return session


def is_native(frame):
    return "CroupierProject" in final_plan(frame)


def outcome(frame):
    """The rows as Spark's own casts spell them, or the exception's class, condition and parameters."""
    session = frame.sparkSession
    try:
        rows = frame.localCheckpoint(eager=False)
        with settings(session, {"spark.croupier.enabled": "false"}):
            return [
                tuple(row) for row in rows.select(*(col(c).cast("string") for c in rows.columns)).collect()
            ]
    except PySparkException as error:
        # The try_ function that a parse error suggests depends on how the query spelled the call.
        return type(error).__name__, error.getCondition(), (error.getMessageParameters() or {}) | {"func": ""}
    except Py4JJavaError as error:
        cause = error.java_exception
        while cause.getCause() is not None:
            cause = cause.getCause()
        return cause.getClass().getSimpleName(), None, None


def differences(frame, columns, exact_errors=True):
    """Compares columns together, and apart where one of them fails or differs."""
    expected = outcome(frame.select(*columns))
    if isinstance(expected, list) or len(columns) == 1:
        with settings(frame.sparkSession, ON):
            actual = outcome(frame.select(*columns))
        if actual == expected or not (exact_errors or isinstance(actual, list) or isinstance(expected, list)):
            return []
        if len(columns) == 1:
            return [(columns[0], actual, expected)]
    half = len(columns) // 2
    return [
        found for part in (columns[:half], columns[half:]) for found in differences(frame, part, exact_errors)
    ]


def native_columns(frame):
    with settings(frame.sparkSession, ON):
        if is_native(frame.select("*")):
            return frame.columns
        return [name for name in frame.columns if is_native(frame.select(name))]


def numbered(frame):
    return frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))


def compare(session, expressions, exact_errors=True):
    """Returns what differs, and the expressions that stay in Spark."""
    frame = numbered(session.table("edge").selectExpr(*expressions))
    by_name = dict(zip(frame.columns, expressions, strict=True))
    native = native_columns(frame)
    found = [
        (by_name[name], *rest)
        for first in range(0, len(native), 25)
        for name, *rest in differences(frame, native[first : first + 25], exact_errors)
    ]
    return found, [by_name[name] for name in frame.columns if name not in native]


def lines(text):
    return [part.strip() for part in re.split(r"[;\n]", text) if part.strip()]


NUMBERS = ["i8", "i16", "i", "l", "f", "d", "dc", "dw"]
INTEGRALS = ["tinyint", "smallint", "int", "bigint"]
WITHOUT_ANSI = [
    *(f"{a} {op} {a}" for a in NUMBERS for op in "+-*/%"),
    *(f"{function}({a})" for a in NUMBERS[:-1] for function in ("negative", "abs")),
    *(f"{to}({a})" for a in [*NUMBERS, "num", "ts", "string(dc)"] for to in INTEGRALS),
    *(f"int('{text}' || left(s, 0))" for text in [".", "-.5", "1.", "1.2.3", "1 .5", "+", "1.5e1", " 7.9 "]),
    *lines("""l div -1; i div n; dc div 7.5; pmod(i, n); pmod(dc, dl); pmod(d, f); decimal(num); decimal(dw)
    boolean(num); double(num); date(day); timestamp(day); string(dl); ints[n]; element_at(ints, 2); size(ints)
    make_date(2021, n, i8); next_day(dt, t); to_date(day, 'yyyy-MM-dd'); to_timestamp_ntz(day, 'yyyy-M-d')
    unix_timestamp(day, 'yyyy-MM-dd'); round(d, 1); CAST(words AS ARRAY<DATE>)"""),
]
ONLY_IN_THE_PLUGIN = lines(r"""xxhash64(b, i8, i, l, f, d, dc, dw, s, bin, dt, ts, ints, st); xxhash64(s)
    i IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 42, NULL); d IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 2.5, double('NaN'))
    s LIKE ANY ('%a%b%', '_ell%'); s NOT LIKE ALL ('%a%b%', '_ell%'); s NOT LIKE ANY ('%a%b%', '_')
    split_part(s, t, 2); right(s, n); base64(bin); from_unixtime(l div 1000000000); unix_timestamp(dt)
    concat(t, chr(12)) RLIKE '^..$'; concat(t, chr(10)) RLIKE '^.$'; regexp_replace(s, '[].]|.$', '<$0>')
    hour(ts + INTERVAL 700 YEARS); from_utc_timestamp(ts, 'Europe/Amsterdam')
    timestamp(ntz + INTERVAL 400 YEARS); to_utc_timestamp(ts, 'Africa/Casablanca')
    array(st, st).b; m[t]; nullif(i, n)""")
ERRORS = lines("""i + 1; i8 + i8; l * l; -l; abs(i); dw * dw; i / n; i % n; l div -1; dc / dl
    int(l); tinyint(i)
    int(num); date(day); boolean(num); decimal(dw); ints[2]; element_at(ints, 3); element_at(ints, n)
    make_date(2021, n, 1); to_timestamp(day, 'yyyy-MM-dd'); map(t, 1); map(n, 1, 0, 2); slice(ints, n, 1)
    regexp_extract(s, 'a', 1); sequence(0, 6, n); next_day(dt, t); assert_true(id < 3, s)""")


@pytest.mark.parametrize(
    ("mode", "expressions"),
    [("legacy", WITHOUT_ANSI), ("ansi", ONLY_IN_THE_PLUGIN)],
    ids=["without_ansi", "only_in_the_plugin"],
)
def test_values_are_sparks(session, mode, expressions):
    with settings(session, MODES[mode]):
        assert compare(session, expressions) == ([], [])


@pytest.mark.parametrize(
    "expression", [e if i % 3 == 0 else pytest.param(e, marks=pytest.mark.slow) for i, e in enumerate(ERRORS)]
)
def test_errors_are_sparks(session, expression):
    assert isinstance(outcome(numbered(session.table("edge").selectExpr(expression))), tuple)
    assert compare(session, [expression]) == ([], [])


@pytest.mark.parametrize(
    ("expression", "conf", "reason"),
    [
        ("exp(d)", {}, "EXP"),
        ("string(d)", {}, "depends on the JVM"),
        ("s COLLATE UTF8_LCASE = t", {}, "collat"),
        ("s RLIKE t", {}, "not a constant"),
        (r"s RLIKE '\\bx'", {}, r"\b in the pattern"),
        ("date_format(ts, 'yyyy')", {"spark.sql.legacy.timeParserPolicy": "LEGACY"}, "timeParserPolicy"),
        ("dw * dw", {"spark.sql.decimalOperations.allowPrecisionLoss": "false"}, "where Spark gives"),
        (" + ".join(["d"] * 210), {}, "levels deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_proven_equal_stays_in_spark_and_says_why(session, expression, conf, reason):
    with settings(session, conf | ON):
        frame = session.table("edge").selectExpr(f"{expression} AS x")
        assert not is_native(frame)
        assert reason.lower() in explained(frame).split("stays in Spark:")[1].lower()


@pytest.mark.parametrize("expression", ["hour(ts)", "string(array(ts))", "from_unixtime(i)"])
def test_an_expression_keeps_the_time_zone_that_it_was_analyzed_in(session, expression):
    hours = session.table("edge").selectExpr(f"{expression} AS h")
    same_answers(session, lambda: hours.select("h"), conf={"spark.sql.session.timeZone": "Asia/Kolkata"})


def test_generated_values_follow_the_partition(session):
    def query():
        rows = session.table("edge").repartition(3, "id").sortWithinPartitions("id")
        return rows.selectExpr(
            "id", "rand(7)", "spark_partition_id()", "monotonically_increasing_id()"
        ).coalesce(1)

    same_answers(session, query, native=["Project"])
    with settings(session, ON):
        assert not query()._jdf.queryExecution().executedPlan().deterministic()


def test_time_windows_and_dropna(session):
    recent = "(SELECT * FROM edge WHERE year(ts) BETWEEN 1960 AND 2060)"
    query = f"SELECT window.start, count(*) FROM {recent} GROUP BY window(ts, '1 day', '6 hours')"
    same_answers(session, query, native=["Expand", "HashAggregate"])
    same_answers(
        session,
        lambda: session.table("edge").dropna(thresh=3, subset=["f", "d", "s"]).select("id"),
        native=["Filter"],
    )


def test_inserts_check_lengths_and_ranges(session):
    session.sql("CREATE TABLE narrow(c CHAR(3), v VARCHAR(2), n TINYINT) USING parquet")
    try:
        with settings(session, ON):
            for values, condition in [
                ("s, t, n", "EXCEED_LIMIT_LENGTH"),
                ("t, s, n", "EXCEED_LIMIT_LENGTH"),
                ("t, t, i", "CAST_OVERFLOW_IN_TABLE_INSERT"),
            ]:
                with pytest.raises(FAILURES, match=condition):
                    session.sql(f"INSERT INTO narrow SELECT {values} FROM edge")
            insert = "INSERT INTO narrow SELECT t, t || '   ', n FROM edge"
            assert "CroupierProject" in session.sql(f"EXPLAIN {insert}").first()[0]
            session.sql(insert)
        session.sql(insert)
        assert session.sql("SELECT * FROM narrow GROUP BY ALL HAVING count(*) % 2 = 1").isEmpty()
        same_answers(session, "SELECT c || '|', v FROM narrow", native=["Project"])
    finally:
        session.sql("DROP TABLE narrow")


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("path", sorted(CASES.glob("function_*.sql")), ids=lambda path: path.stem)
def test_recorded_functions(session, mode, path):
    found, native, total = [], 0, 0
    with settings(session, MODES[mode]):
        for sql in statements(path.read_text()):
            try:
                frame = numbered(session.sql(sql)) if "FROM edge" in sql else None
                columns = native_columns(frame) if frame else []
            except FAILURES:
                continue
            if columns:
                found += [(sql, *difference) for difference in differences(frame, columns)]
                native += len(columns)
                total += len(frame.columns)
    assert found == []
    assert native > total / 4


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_random_expressions_and_pairings_of_types(session, mode):
    def is_valid(expression):
        try:
            return (
                session.table("edge").selectExpr(expression)._jdf.queryExecution().optimizedPlan() is not None
            )
        except FAILURES:
            return False

    with settings(session, MODES[mode]):
        expressions = list(filter(is_valid, random_expressions(2, 150) + type_pairings()))
        # Where several rows fail, the engines may meet different ones first.
        found, in_spark = compare(session, expressions, exact_errors=False)
    assert found == []
    assert len(in_spark) < len(expressions) / 3
