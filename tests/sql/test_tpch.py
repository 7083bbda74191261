"""All 22 TPC-H queries: at a small scale against DuckDB, and at scale 1 against Spark."""

import os
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from bench import tpch_data

NUMBERS = range(1, 23)


@pytest.fixture(scope="module")
def queries():
    return tpch_data.queries()


@pytest.fixture(scope="module")
def small_tables(tmp_path_factory):
    # The smallest scale at which every query has rows to give.
    return tpch_data.generate(tmp_path_factory.mktemp("tpch"), 0.05)


@pytest.fixture(scope="module")
def full_tables(tmp_path_factory):
    """TPCH_DIR names a directory in which to keep the data between runs."""
    return tpch_data.generate(Path(os.environ.get("TPCH_DIR") or tmp_path_factory.mktemp("tpch")), 1)


def rows_of(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def run(croupier, query, tables, output):
    croupier("sql", query, "-o", output, *(f"--table={name}={path}" for name, path in tables.items()))
    return pq.read_table(output)


@pytest.mark.parametrize("number", NUMBERS)
def test_small_scale_gives_duckdbs_answer(croupier, queries, small_tables, tmp_path, number):
    connection = duckdb.connect()
    for name, path in small_tables.items():
        connection.read_parquet(str(path)).create_view(name)
    expected = connection.sql(queries[number]).fetchall()
    assert expected and None not in expected[0]
    actual = rows_of(run(croupier, queries[number], small_tables, tmp_path / "out"))
    assert len(actual) == len(expected)
    for ours, theirs in zip(actual, expected, strict=True):
        for value, wanted in zip(ours, theirs, strict=True):
            # DuckDB divides decimals as doubles, where Spark rounds to six places.
            if isinstance(wanted, float) and isinstance(value, Decimal):
                assert float(value) == pytest.approx(wanted, rel=1e-12, abs=1e-6)
            else:
                assert value == wanted


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_scale_1_gives_sparks_answer(croupier, spark, queries, full_tables, tmp_path, number):
    session = spark.newSession()
    for name, path in full_tables.items():
        session.read.parquet(str(path)).createTempView(name)
    expected = session.sql(queries[number]).toArrow()
    actual = run(croupier, queries[number], full_tables, tmp_path / "out")
    assert [(field.name, field.type) for field in actual.schema] == [
        (field.name, field.type) for field in expected.schema
    ]
    assert rows_of(actual) == rows_of(expected)
