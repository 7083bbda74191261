"""Tables that are large enough to be shuffled, split and spilled, with DuckDB to say what queries give."""

import json
from collections import Counter
from dataclasses import dataclass

import duckdb
import pyarrow.parquet as pq
import pytest

ROWS = 160_000
FILES = 4
TABLES = {
    # `hot` gives 40% of the rows to key 7 and 10% to NULL.
    "facts": (
        ROWS,
        """i AS id, pick(i, 1, 30000) AS k,
        CASE WHEN pick(i, 2, 10) < 4 THEN 7 WHEN pick(i, 2, 10) > 4 THEN pick(i, 3, 30000) END AS hot,
        pick(i, 4, 50000) AS t, nullif(pick(i, 5, 1000), 3)::INT AS v,
        'tag-' || nullif(pick(i, 6, 12), 0) AS tag, 'text-' || pick(i, 7, 100000) AS s,
        (pick(i, 8, 100000) / 100)::DECIMAL(12, 2) AS price""",
    ),
    "dims": (
        24_000,
        """nullif(i * 2 // 3 + 5, 11) * (1 + i % 5 // 4 * 1000) AS dk,
        pick(i, 9, 1000) AS w, 'name-' || i AS name""",
    ),
}


@dataclass
class Answer:
    rows: list
    metrics: dict

    def decisions(self, kind):
        return [decision["why"] for decision in self.metrics["decisions"] if decision["kind"] == kind]

    def total(self, counter):
        return sum(stage[counter] for stage in self.metrics["stages"])


class Warehouse:
    def __init__(self, croupier, root):
        self.croupier = croupier
        self.root = root
        self.tables = {}
        self.expected = {}
        self.db = duckdb.connect(config={"default_null_order": "nulls_first_on_asc_last_on_desc"})
        self.db.execute("CREATE MACRO pick(i, salt, n) AS (hash(i * 64 + salt) % n)::BIGINT")
        for name, (rows, columns) in TABLES.items():
            (root / name).mkdir()
            for part in range(FILES):
                span = f"range({rows * part // FILES}, {rows * (part + 1) // FILES}) r(i)"
                table = self.db.sql(f"SELECT {columns} FROM {span}").to_arrow_table()
                pq.write_table(table, root / name / f"{part}.parquet", row_group_size=10_000)
            self.register(name)

    def register(self, name):
        self.tables[name] = self.root / name
        self.db.execute(f"CREATE VIEW {name} AS FROM '{self.root / name}/**/*.parquet'")

    def rewrite(self, name, source, *layout):
        self.croupier("repartition", self.root / source, "-o", self.root / name, *layout)
        self.register(name)

    def command(self, query, *options, settings=None, **keywords):
        tables = [f"--table={name}={path}" for name, path in self.tables.items()]
        conf = {"spark.sql.files.maxPartitionBytes": "512k"} | (settings or {})
        confs = [f"--conf={key}={value}" for key, value in conf.items()]
        return self.croupier("sql", query, *tables, *confs, "--threads=4", *options, **keywords)

    def run(self, query, settings=None):
        out, metrics = self.root / "result", self.root / "metrics.json"
        self.command(query, "-o", out, "--mode=overwrite", "--metrics", metrics, settings=settings)
        parts = [pq.read_table(part) for part in sorted(out.glob("part-*"))]
        rows = [row for part in parts for row in zip(*(column.to_pylist() for column in part), strict=True)]
        return Answer(rows, json.loads(metrics.read_text()))

    def check(self, query, settings=None, ordered=False):
        """Runs the query, and holds its rows to DuckDB's."""
        answer = self.run(query, settings)
        if query not in self.expected:
            self.expected[query] = self.db.sql(query.replace("<=>", "IS NOT DISTINCT FROM")).fetchall()
        arrange = list if ordered else Counter
        assert arrange(answer.rows) == arrange(self.expected[query])
        return answer


@pytest.fixture(scope="session")
def warehouse(croupier, tmp_path_factory):
    return Warehouse(croupier, tmp_path_factory.mktemp("warehouse"))
