"""Reads the case files, and records Spark's answers in them.

A case file holds statements, each ending with a semicolon at the end of a line. Below each are the lines
that record what Spark made of it:

    --= int | string          the result's types; "--= ordered:" if the order of the rows counts
    --| 1 | text              a row, as Spark casts its values to strings
    --! DIVIDE_BY_ZERO        Spark's error class

Every file starts with the views of cases/views.sql, and ${dir} stands for a scratch directory. The C++ test
RecordedCases replays the files. To record: pytest tests/sql/test_recordings.py -m slow, with RECORD set to
the files' names ("joins windows") or to "all".
"""

import re
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql.functions import col

CASES = Path(__file__).parent / "cases"
RECORDED = ("--=", "--|", "--!")


def statements(text):
    """Each statement with the comments before it, without its recorded lines."""
    lines = []
    for line in text.splitlines():
        if not line.startswith(RECORDED):
            lines.append(line)
        if line.endswith(";") and not line.startswith("--"):
            yield "\n".join(lines)
            lines = []


def cell(text):
    if text is None:
        return "NULL"
    escaped = re.sub(r"[\x00-\x1f\\|]|^ | \Z", lambda match: f"\\x{ord(match[0]):02x}", text)
    return {"NULL": "\\x4eULL", "": "''"}.get(escaped, escaped)


def is_ordered(sql):
    outer = re.sub(r"--.*", "", sql)
    while (flatter := re.sub(r"\([^()]*\)", "", outer)) != outer:
        outer = flatter
    return "ORDER BY" in outer.upper()


def answer(spark, sql):
    try:
        frame = spark.sql(sql)
        if not frame.columns or re.match(r"(\s|--.*)*SET [^;]*(=|ZONE)", sql):
            return []
        names = [f"c{i}" for i in range(len(frame.columns))]
        rows = frame.toDF(*names).select(*(col(name).cast("string") for name in names)).collect()
    except PySparkException as error:
        return [f"--! {error.getCondition()}"]
    except Py4JJavaError as error:
        return [f"--! {error.java_exception.getClass().getSimpleName()}"]
    lines = ["--| " + " | ".join(map(cell, row)) for row in rows]
    types = " | ".join(field.dataType.simpleString() for field in frame.schema)
    return [f"--= ordered: {types}", *lines] if is_ordered(sql) else [f"--= {types}", *sorted(lines)]


def recorded(spark, path, scratch):
    """The file's text with Spark's present answers."""
    session = spark.newSession()
    try:
        if path.name != "views.sql":
            for sql in statements((CASES / "views.sql").read_text()):
                session.sql(sql)
        lines = []
        for sql in statements(path.read_text()):
            lines += [sql, *answer(session, sql.replace("${dir}", str(scratch)))]
        return "\n".join(lines) + "\n"
    finally:
        session.catalog.clearCache()
        for table in spark.newSession().sql("SHOW TABLES").collect():
            session.sql(f"DROP TABLE default.`{table.tableName}`")
