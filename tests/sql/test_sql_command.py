"""What `croupier sql` prints, writes and refuses."""

import json
import re

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def people(tmp_path):
    """The option that names a small table `people`."""
    (tmp_path / "people").mkdir()
    table = pa.table({"id": [1, 2, 3], "name": ["ann", None, 'é,"x"\n'], "team": [10, 10, 20]})
    pq.write_table(table, tmp_path / "people" / "part-0.parquet")
    return f"--table=people={tmp_path / 'people'}"


def rows(croupier, sql, *options):
    return [json.loads(line) for line in croupier("sql", sql, "--format=json", *options).stdout.splitlines()]


def tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_prints_the_last_result_as_a_table(croupier, people):
    printed = croupier("sql", "SELECT 0; SELECT id * 50 AS n, name FROM people; CLEAR CACHE;", people).stdout
    assert printed.splitlines() == [
        "+-----+---------+",
        "|   n | name    |",
        "+-----+---------+",
        "|  50 | ann     |",
        "| 100 | NULL    |",
        '| 150 | é,"x"\\n |',
        "+-----+---------+",
    ]


def test_prints_csv_and_json_lines(croupier, people):
    query = "SELECT name, array(id, team) AS pair FROM people WHERE id > 1"
    assert (
        croupier("sql", query, people, "--format=csv").stdout
        == 'name,pair\n,"[2, 10]"\n"é,""x""\n","[3, 20]"\n'
    )
    assert [(row.get("name"), row["pair"]) for row in rows(croupier, query, people)] == [
        (None, [2, 10]),
        ('é,"x"\n', [3, 20]),
    ]


def test_reads_a_script_as_editors_save_it(croupier, tmp_path):
    script = tmp_path / "job.sql"
    script.write_bytes(
        "\ufeff-- a note; really\r\nSET spark.sql.shuffle.partitions = 3 ;\r\nSELECT ';' AS a;\r\n".encode()
    )
    assert croupier("sql", "-f", script, "--format=csv").stdout == 'a\n";"\n'
    assert croupier("sql", "-f", "-", "--format=csv", input="SELECT 1 AS b").stdout == "b\n1\n"
    script.write_text("SELECT 1;\nSELECT nope")
    assert (
        f"{script}: line 2, column 8: there is no column 'nope'"
        in croupier("sql", "-f", script, check=False).stderr
    )
    script.write_text("SELECT 1" + " " * 2**18)
    assert "at most 256.0 KiB" in croupier("sql", "-f", script, "--memory=256m", check=False).stderr
    for encoding in ["utf-16", "latin-1"]:
        script.write_text("SELECT 'é'", encoding=encoding)
        assert "save it as UTF-8" in croupier("sql", "-f", script, check=False).stderr


def test_writes_the_result_with_a_layout(croupier, people, tmp_path):
    result = croupier("sql", "SELECT * FROM people", people, "-o", tmp_path / "out", "--partition-by=team")
    assert result.stdout == "" and "Wrote 3 rows" in result.stderr
    assert pq.read_table(tmp_path / "out" / "team=10")["id"].to_pylist() == [1, 2]


def test_a_partitioning_hint_decides_the_files(croupier, tmp_path):
    croupier(
        "sql",
        "SELECT /*+ REPARTITION(5, id) */ id, pmod(hash(id), 5) AS p FROM range(100)",
        "-o",
        tmp_path / "out",
    )
    files = sorted((tmp_path / "out").glob("part-*"))
    assert [set(pq.read_table(path)["p"].to_pylist()) for path in files] == [{p} for p in range(5)]


def test_a_table_can_be_overwritten_from_itself(croupier, people, tmp_path):
    script = """INSERT INTO people SELECT id + 3, name, team FROM people;
        INSERT OVERWRITE people SELECT * FROM people WHERE id % 2 = 0"""
    croupier("sql", script, people)
    assert sorted(pq.read_table(tmp_path / "people")["id"].to_pylist()) == [2, 4, 6]


def test_a_failed_overwrite_leaves_the_table(croupier, people, tmp_path):
    before = tree(tmp_path)
    result = croupier(
        "sql", "INSERT OVERWRITE people SELECT 6 DIV (id - 3), name, team FROM people", people, check=False
    )
    assert result.returncode == 1 and "zero" in result.stderr.lower()
    assert tree(tmp_path) == before


def test_dry_run_prints_plans_and_changes_nothing(croupier, people, tmp_path):
    before = tree(tmp_path)
    script = f"""CREATE TABLE t USING parquet PARTITIONED BY (team) LOCATION '{tmp_path}/t'
        AS SELECT * FROM people;
        CACHE TABLE c AS SELECT 1 / 0; INSERT OVERWRITE people SELECT id, name, team FROM t;
        SELECT team, count(*) AS n FROM people GROUP BY team"""
    printed = croupier("sql", script, people, "--dry-run", "-o", tmp_path / "out").stdout
    assert printed.count("== Write ==") == 3 and "Aggregate" in printed
    assert tree(tmp_path) == before and sorted(tmp_path.iterdir()) == [tmp_path / "people"]


def test_explain_shows_exchanges_and_runs_nothing(croupier, people):
    query = "SELECT /*+ MERGE(a) */ 1 / (a.id - b.id) FROM people a JOIN people b USING (team)"
    plan = croupier("sql", f"EXPLAIN {query}", people).stdout
    assert "SortMergeJoin" in plan and "Exchange" in plan
    assert rows(croupier, f"EXPLAIN {query}", people)[0]["plan"].count("Exchange") == plan.count("Exchange")
    assert croupier("sql", f"EXPLAIN ANALYZE {query}", people, check=False).returncode == 1


def test_the_statement_that_a_bucketed_write_prints_runs(croupier, people, tmp_path):
    for name, layout in {"a": ["--partition-by=team"], "b": ["--format=csv"]}.items():
        options = ["-o", tmp_path / f"it's {name}", "--bucket-by=id", "--buckets=4", "--sort-by=id", *layout]
        ddl = croupier("repartition", tmp_path / "people", *options).stdout
        assert rows(croupier, f"{ddl} SELECT sum(id * team) AS n FROM it_s_{name}") == [{"n": 90}]


def test_an_insert_can_compact_what_it_adds_to(croupier, people, tmp_path):
    croupier(
        "sql", "SET spark.croupier.autoCompact.enabled=true; INSERT INTO people VALUES (4, 'd', 30)", people
    )
    assert [pq.read_metadata(path).num_rows for path in (tmp_path / "people").glob("*.parquet")] == [4]


def test_cached_rows_are_kept_until_what_they_came_from_changes(croupier, people, tmp_path):
    start = f"""CACHE TABLE c AS SELECT id, rand() AS x FROM people;
        INSERT OVERWRITE DIRECTORY '{tmp_path}/copy' USING parquet TABLE c;"""
    same = f"SELECT count(*) AS n FROM c JOIN parquet.`{tmp_path}/copy` USING (id, x)"
    assert rows(croupier, start + same, people) == [{"n": 3}]
    assert rows(croupier, f"{start} UNCACHE TABLE c; {same}", people) == [{"n": 0}]
    assert rows(croupier, f"{start} INSERT INTO people TABLE people; {same}", people) == [{"n": 0}]


def test_analyze_table_counts_distinct_values(croupier, people):
    described = rows(
        croupier, "ANALYZE TABLE people COMPUTE STATISTICS FOR COLUMNS TEAM; DESCRIBE EXTENDED people", people
    )
    assert {row["col_name"]: row["data_type"] for row in described}["Distinct Values of team"] == "2"


def test_a_setting_without_meaning_gets_one_notice(croupier):
    result = croupier(
        "sql", "SET spark.executor.cores=4; SET spark.executor.cores=8", "--conf=spark.executor.cores=2"
    )
    assert result.stderr.count("spark.executor.cores has no meaning") == 1


def test_reset_returns_to_the_command_lines_value(croupier):
    key = "spark.sql.shuffle.partitions"
    assert rows(croupier, f"SET {key}=9; RESET; SET {key}", f"--conf={key}=7") == [{"key": key, "value": "7"}]


def test_subqueries_that_spark_refuses_give_duckdbs_rows(croupier, people, tmp_path):
    for query in [
        "SELECT id, (SELECT max(id) + p.team FROM people q WHERE q.team = p.team) AS x FROM people p",
        "SELECT id, (SELECT count(q.id - p.id) FROM people q WHERE q.id > p.id) AS x FROM people p",
        "SELECT team id, (SELECT min(id) FROM people WHERE team = p.team) x FROM people p GROUP BY team",
        """SELECT id, (SELECT count(r.id) FROM people q LEFT JOIN (SELECT id FROM people WHERE id < p.id) r
           ON q.id = r.id) AS x FROM people p""",
        """SELECT * FROM (WITH c AS (SELECT DISTINCT id FROM people WHERE id > 1)
           SELECT id, 0 AS x FROM c p WHERE id - 1 IN (SELECT max(id) FROM c WHERE id <> p.id))""",
    ]:
        expected = duckdb.sql(f"WITH people AS (FROM '{tmp_path}/people/*.parquet') {query}").fetchall()
        assert sorted((row["id"], row["x"]) for row in rows(croupier, query, people)) == sorted(expected)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT id,\n  FROM people", "line 2, column 3: syntax error at 'FROM'; expected an expression"),
        ("SELECT 'é' || 'open", "line 1, column 15: this quote is never closed"),
        ("SELECT * FROM people GROUP id", "column 28: syntax error at 'id'; expected BY"),
        ("SELECT nme FROM people", "column 8: there is no column 'nme'; the columns are id, name, team"),
        ("SELECT * FROM folk", "column 15: there is no table or view 'folk'; the names are people"),
        ("SELECT id FROM people a, people b", "'id' is ambiguous: it could be a.id or b.id"),
        (
            "SELECT team, name FROM people GROUP BY team",
            "column 14: column name is neither grouped nor aggregated",
        ),
        ("SELECT 1 + no_such(id) FROM people", "column 12: .*no_such"),
        ("SELECT * FROM people PIVOT (sum(id) FOR team IN (10))", "column 22: PIVOT is not supported"),
        ("SELECT * FROM people TABLESAMPLE (1 ROWS)", "TABLESAMPLE is not supported"),
        ("WITH RECURSIVE t AS (SELECT 1) SELECT 1", "WITH RECURSIVE is not supported"),
        ("SELECT transform(array(1), x -> x)", "a lambda function is not supported"),
        ("SELECT 1 EXCEPT ALL SELECT 1", "EXCEPT ALL is not supported"),
        (
            "SELECT sum(id) OVER (ORDER BY id / 2 RANGE 1 PRECEDING) FROM people",
            "RANGE frame with an offset needs",
        ),
        ("DELETE FROM people", "DELETE is not supported"),
        ("CREATE DATABASE x", "CREATE DATABASE is not supported"),
        ("CREATE TABLE t (a INT) USING parquet", "needs a LOCATION"),
        (
            "CREATE TABLE t USING csv OPTIONS (nullValue 'NA') LOCATION 'x'",
            "the option nullValue 'NA' is not supported",
        ),
        ("INSERT INTO people SELECT 1, 'a'", r"needs 3 columns \(id, name, team\) but the query gives 2"),
        (
            "INSERT INTO people SELECT team, name, id FROM people",
            r"the table's order is \(id, name, team\).*BY NAME",
        ),
        ("INSERT INTO people SELECT 1, 'a', name FROM people", "column team cannot take name"),
        ("SET spark.sql.ansi.enabled=false", "spark.sql.ansi.enabled: 'false' is not supported"),
        ("SET spark.croupier.memory=1g", "give it with --conf"),
        ("SET spark.croupier.memroy=1g", "spark.croupier.memroy is not a setting"),
        ("SET TIME ZONE 'Mars/Olympus'", "Mars/Olympus"),
    ],
)
def test_an_error_names_its_cause_and_place(croupier, people, sql, message):
    result = croupier("sql", sql, people, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(rf"croupier: (?=line \d+, column \d+: ).*{message}.*\n", result.stderr)


def test_a_syntax_error_stops_the_script_before_it_writes(croupier, people, tmp_path):
    before = tree(tmp_path)
    assert (
        croupier("sql", "INSERT INTO people SELECT * FROM people; SELEC 1", people, check=False).returncode
        == 1
    )
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["SELECT 1", "-f", "x.sql"],
        ["SELECT 1", "--table", "people"],
        ["SELECT 1", "--by", "id"],
        ["SELECT 1", "--format", "parquet"],
        ["CLEAR CACHE", "-o", "out"],
        ["SELECT 1", "--conf", "spark.sql.shuffle.partitions=0"],
    ],
)
def test_wrong_usage_exits_with_2(croupier, arguments, tmp_path):
    assert croupier("sql", *arguments, check=False, cwd=tmp_path).returncode == 2


def nest(template, core, depth):
    before, after = template.split("@")
    return before * depth + core + after * depth


def chain_of_tables(body, count):
    tables = ", ".join(f"t{n + 1} AS ({body.replace('@', f't{n}')})" for n in range(count))
    return f"WITH t0 AS (SELECT id AS x FROM range(1)), {tables} SELECT x FROM t{count} WHERE x = 0"


LARGE_QUERIES = {
    "parentheses": ("SELECT " + nest("(@)", "0", 150), None),
    "subqueries in parentheses": ("SELECT " + nest("((SELECT @) + 0)", "0", 40), None),
    "calls with two forms": ("SELECT " + nest("substring(@, 1)", "'0'", 60), None),
    "a long OR": ("SELECT id FROM range(1) WHERE " + " OR ".join(f"id = {n}" for n in range(5000)), None),
    "a long IN": (f"SELECT id FROM range(1) WHERE id IN {tuple(range(20000))}", None),
    "a long UNION": (" UNION ".join(["SELECT 0"] * 2000), None),
    "many rows": ("SELECT min(col1) FROM VALUES " + ", ".join(f"({n}, 'a')" for n in range(20000)), None),
    "a doubling expression": (chain_of_tables("SELECT x + x AS x FROM @", 100), None),
    "a doubling plan": (chain_of_tables("SELECT a.x FROM @ a JOIN @ b USING (x)", 40), None),
    "too many parentheses": ("SELECT " + nest("(@)", "0", 100000), "nests more than 200 levels"),
    "too many NOTs": ("SELECT " + "NOT " * 100000 + "TRUE", "nests more than 200 levels"),
    "too deep a type": ("SELECT NULL::" + nest("ARRAY<@>", "INT", 100000), "nests more than 200 levels"),
    "a mistake deep inside": ("SELECT " + nest("cast(((@)) AS INT)", "1 +", 40), "syntax error"),
    "too long a sum": ("SELECT id" + " + id" * 100000 + " FROM range(1)", "line 1"),
    "too many joins": ("SELECT 1 FROM range(1)" + " JOIN range(1)" * 5000, "more than 1000 operators"),
    "too many common tables": (chain_of_tables("SELECT x FROM @", 5000), "more than 1000 operators"),
    "doubling aliases": (
        "SELECT id AS a0" + "".join(f", a{n} + a{n} AS a{n + 1}" for n in range(80)) + " FROM range(1)",
        "too large",
    ),
}


@pytest.mark.parametrize("name", LARGE_QUERIES)
def test_a_large_query_runs_or_is_refused(croupier, name):
    sql, refusal = LARGE_QUERIES[name]
    # The timeout only tells a hang, such as exponential time, from an answer.
    result = croupier("sql", "-f", "-", "--format=csv", input=sql, check=refusal is None, timeout=60)
    if refusal is None:
        assert result.stdout.splitlines()[1:] == ["0"]
    else:
        assert result.returncode == 1 and refusal in result.stderr
