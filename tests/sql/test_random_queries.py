"""Random queries give DuckDB's rows, under settings that the seed also picks."""

import json
import os
import random
from collections import Counter

import duckdb
import pyarrow.parquet as pq
import pytest
from sql.random_queries import TABLE_ROWS, Queries, random_table

QUERIES_PER_TEST = 50
FIRST_SEED = int(os.environ.get("SEED", 0))
SETTINGS = [
    [],
    ["spark.sql.autoBroadcastJoinThreshold=-1"],
    ["spark.sql.adaptive.enabled=false", "spark.sql.shuffle.partitions=3"],
    ["spark.croupier.engineMemory=64k"],
    *([f"spark.croupier.joinStrategy={name}"] for name in ["merge", "shuffle_hash", "shuffle_replicate_nl"]),
]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    directory = tmp_path_factory.mktemp("random")
    for name, rows in TABLE_ROWS.items():
        pq.write_table(random_table(rows, seed=rows), directory / f"{name}.parquet", row_group_size=16)
    return {name: directory / f"{name}.parquet" for name in TABLE_ROWS}


@pytest.mark.parametrize(
    "batch", [*range(6), *(pytest.param(n, marks=pytest.mark.slow) for n in range(6, 60))]
)
def test_random_queries_give_duckdbs_rows(croupier, tables, batch):
    oracle = duckdb.connect(config={"threads": 1})
    for name, path in tables.items():
        oracle.read_parquet(str(path)).create_view(name)
    with_rows = 0
    for seed in range(FIRST_SEED + batch * QUERIES_PER_TEST, FIRST_SEED + (batch + 1) * QUERIES_PER_TEST):
        query = Queries(seed).statement()
        options = [f"--conf={setting}" for setting in random.Random(seed).choice(SETTINGS)]
        printed = croupier(
            "sql", query, "--format=json", *options, *(f"--table={n}={p}" for n, p in tables.items())
        )
        rows = Counter(tuple(map(json.loads(line).get, "ijks")) for line in printed.stdout.splitlines())
        assert rows == Counter(oracle.sql(query).fetchall()), f"seed {seed} with {options}: {query}"
        with_rows += bool(rows)
    # About half have rows. Agreeing on none would show nothing.
    assert with_rows > QUERIES_PER_TEST / 5
