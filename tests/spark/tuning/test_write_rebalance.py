"""Partitioned and bucketed writes give few files near the target size, unless the user placed the rows."""

from collections import Counter

import duckdb
import pytest


def write(tuned, out, query, layout, settings=None):
    def action():
        layout(tuned.spark.sql(query).write).saveAsTable("rebalanced", mode="overwrite", path=str(out))

    run = tuned.observe(action, settings)
    tuned.spark.sql("DROP TABLE rebalanced")
    written = duckdb.sql(f"SELECT count(*), count(DISTINCT id) FROM '{out}/**/*.parquet'")
    assert written.fetchall() == [(160_000, 160_000)]
    return run.decisions, list(out.rglob("*.parquet"))


def by_tag(writer):
    return writer.partitionBy("tag")


@pytest.mark.parametrize(
    ("layout", "destinations"),
    [
        (by_tag, 12),
        pytest.param(lambda writer: writer.bucketBy(5, "k").sortBy("t"), 5, marks=pytest.mark.slow),
        pytest.param(lambda writer: by_tag(writer).bucketBy(3, "k"), 36, marks=pytest.mark.slow),
    ],
)
def test_each_small_destination_gets_one_file(tuned, tmp_path, layout, destinations):
    decisions, files = write(tuned, tmp_path / "out", "SELECT * FROM facts", layout)
    assert len(files) == destinations and "rows are shuffled by" in decisions


@pytest.mark.slow
@pytest.mark.parametrize("split", ["256k", "1g"], ids=["many_maps", "few_maps"])
def test_a_large_directory_gets_files_near_the_target(tuned, tmp_path, split):
    target = 600_000
    settings = {"spark.croupier.targetFileSize": target, "spark.sql.files.maxPartitionBytes": split}
    query = "SELECT id, k, t, v, s, price, IF(id % 100 = 0, 'rare', 'usual') AS tag FROM facts"
    _, files = write(tuned, tmp_path / "out", query, by_tag, settings)
    assert Counter(file.parent.name for file in files)["tag=rare"] == 1
    sizes = sorted(file.stat().st_size for file in files if file.parent.name == "tag=usual")
    assert sum(sizes) / len(sizes) > target / 2 and sizes[-1] < target * 1.6, sizes


@pytest.mark.parametrize(
    ("query", "settings"),
    [
        ("SELECT /*+ COALESCE(2) */ * FROM facts", {}),
        *(
            pytest.param(query, settings, marks=pytest.mark.slow)
            for query, settings in [
                ("SELECT /*+ REPARTITION(2) */ * FROM facts", {}),
                ("SELECT * FROM facts SORT BY t", {}),
                ("SELECT id, (rand() * 3)::INT AS tag FROM facts", {}),
                ("SELECT * FROM facts", {"spark.croupier.rebalanceWrites.enabled": "false"}),
                ("SELECT * FROM facts", {"spark.croupier.enabled": "false"}),
            ]
        ),
    ],
)
def test_no_shuffle_is_added(tuned, tmp_path, query, settings):
    decisions, files = write(
        tuned, tmp_path / "out", query, by_tag, settings | {"spark.sql.files.maxPartitionBytes": "4m"}
    )
    assert "rebalance" not in decisions and len(files) > len({file.parent for file in files})
