"""Expressions against a running Spark, and over stored columns. The recorded cases are in tests/sql/cases."""

import re

import pytest
from expression.edge_values import ZONE, Comparison, ask_spark, define_edge, write_edge
from expression.random_expressions import random_expressions, type_pairings
from sql.case_files import CASES, statements

FUNCTION_CASES = sorted(CASES.glob("function_*.sql"))


@pytest.fixture(scope="module")
def tables(croupier, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edge")
    return [write_edge(croupier, folder, encoded) for encoded in (False, True)]


@pytest.fixture(scope="module")
def differences(croupier, spark, tables):
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", ZONE)
    define_edge(session)

    def compare(expressions):
        answers = [ask_spark(session, expression) for expression in expressions]
        assert sum(bool(answer.values) for answer in answers) > len(answers) / 5
        return [found for table in tables for found in Comparison(croupier, table).differences(answers)]

    return compare


@pytest.mark.parametrize(("seed", "count"), [(1, 100), pytest.param(1, 400, marks=pytest.mark.slow)])
def test_random_expressions_match_spark(differences, seed, count):
    assert differences(random_expressions(seed, count)) == []


@pytest.mark.slow
def test_types_pair_as_in_spark(differences):
    assert differences(type_pairings()) == []


@pytest.mark.parametrize("path", FUNCTION_CASES, ids=lambda path: path.stem)
def test_dictionary_encoding_changes_no_answer(croupier, tables, path):
    queries = [sql for sql in statements(path.read_text()) if sql.endswith("FROM edge;")]
    assert queries
    for query in queries:
        plain, encoded = (Comparison(croupier, table).run(query) for table in tables)
        assert plain.returncode == 0, plain.stderr
        assert set(encoded.stdout.split("\n")) == set(plain.stdout.split("\n")), query


def test_every_listed_function_has_a_recorded_case():
    page = (CASES.parents[2] / "docs" / "functions.md").read_text().split("## Casts and errors")[0]
    listed = {
        name for row in re.findall(r"^\|.*", page, re.MULTILINE) for name in re.findall(r"`(\w+)`", row)
    }
    queries = " ".join(sql for path in FUNCTION_CASES for sql in statements(path.read_text()))
    assert listed - set(re.findall(r"\w+", queries.lower())) == set()
