"""Compares expressions between Spark and Croupier over a table of edge values, row by row.

A row that fails in Spark must fail in Croupier too, and must not keep the other rows from being compared.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

import pyarrow as pa
import pyarrow.parquet as pq
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from sql.case_files import CASES, statements

Command = Callable[..., CompletedProcess[str]]
ZONE = "America/Los_Angeles"
ROWS = list(range(12))
EDGE_VIEW = next(sql for sql in statements((CASES / "views.sql").read_text()) if "VIEW edge " in sql)


@dataclass
class Answer:
    expression: str
    type: str | None  # None if Spark refuses the expression
    values: dict[int, str | None]  # as text, for the rows that do not fail


def define_edge(spark: SparkSession) -> None:
    """Computes the view's rows once, because a view of SQL text is analyzed again by every query."""
    spark.sql(EDGE_VIEW)
    rows = spark.table("edge")._jdf.queryExecution().optimizedPlan()
    datasets = getattr(spark._jvm, "org.apache.spark.sql.classic.Dataset")
    datasets.ofRows(spark._jsparkSession, rows).createOrReplaceTempView("edge")


def ask_spark(spark: SparkSession, expression: str) -> Answer:
    """REQUIRES: define_edge has run, and the session is in ZONE."""

    def evaluate(rows: list[int]) -> dict[int, str | None]:
        # Over a local relation the optimizer itself computes the values, so that no job runs.
        query = f"SELECT '=' || CAST(({expression}) AS STRING) FROM edge WHERE id IN ({join(rows)})"
        try:
            texts = spark._jsparkSession.sql(query).queryExecution().executedPlan().executeCollect()
            return {
                row: None if text.isNullAt(0) else text.getString(0)[1:]
                for row, text in zip(rows, texts, strict=True)
            }
        except (PySparkException, Py4JJavaError):
            half = len(rows) // 2
            return evaluate(rows[:half]) | evaluate(rows[half:]) if half else {}

    try:
        type_name = spark.sql(f"SELECT {expression} FROM edge").schema[0].dataType.simpleString()
    except (PySparkException, Py4JJavaError):
        return Answer(expression, None, {})
    return Answer(expression, type_name, evaluate(ROWS))


def write_edge(croupier: Command, folder: Path, encoded: bool) -> Path:
    """The edge values once in plain pages, or repeated in dictionary pages."""
    croupier("sql", f"{EDGE_VIEW} SELECT * FROM edge", "-o", folder / "once", "--mode", "overwrite")
    table = pq.read_table(folder / "once")
    path = folder / f"{'encoded' if encoded else 'plain'}.parquet"
    pq.write_table(pa.concat_tables([table] * (30 if encoded else 1)), path, use_dictionary=encoded)
    return path


def join(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


class Comparison:
    def __init__(self, croupier: Command, table: Path) -> None:
        self.croupier = croupier
        self.table = table

    def differences(self, answers: Sequence[Answer]) -> Iterator[str]:
        with_values = [answer for answer in answers if answer.values]
        for first in range(0, len(with_values), 40):
            yield from self.wrong_values(with_values[first : first + 40])
        for answer in answers:
            failing = [row for row in ROWS if row not in answer.values]
            if failing:
                result = self.run(
                    f"SELECT string({answer.expression}) AS v FROM edge WHERE id = {failing[-1]}"
                )
                if result.returncode == 0:
                    yield f"{answer.expression}: row {failing[-1]} should fail: {result.stdout[:60]!r}"

    def run(self, query: str) -> CompletedProcess[str]:
        options = ["--table", f"edge={self.table}", "--time-zone", ZONE, "--format", "json", "--quiet"]
        return self.croupier("sql", query, *options, check=False)

    def wrong_values(self, answers: Sequence[Answer]) -> Iterator[str]:
        columns = ["id"]
        for i, answer in enumerate(answers):
            value = f"CAST(({answer.expression}) AS STRING)"
            if len(answer.values) < len(ROWS):
                value = f"if(id IN ({join(list(answer.values))}), {value}, NULL)"
            columns += [f"{value} AS v{i}", f"typeof({answer.expression}) AS t{i}"]
        result = self.run(f"SELECT {join(columns)} FROM edge")
        if result.returncode != 0 and len(answers) == 1:
            yield f"{answers[0].expression}: {result.stderr.strip()}"
        elif result.returncode != 0:
            yield from self.wrong_values(answers[: len(answers) // 2])
            yield from self.wrong_values(answers[len(answers) // 2 :])
        else:
            rows = [json.loads(line) for line in set(result.stdout.split("\n")[:-1])]
            assert {row["id"] for row in rows} == set(ROWS)
            for i, answer in enumerate(answers):
                if rows[0][f"t{i}"] != answer.type:
                    yield f"{answer.expression}: is {rows[0][f't{i}']}, not {answer.type}"
                got = [(row["id"], row.get(f"v{i}"), answer.values.get(row["id"])) for row in rows]
                if wrong := [
                    f"row {row} is {ours!r}, not {spark!r}" for row, ours, spark in got if ours != spark
                ]:
                    yield f"{answer.expression}: {join(wrong[:3])}"
