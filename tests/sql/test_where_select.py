"""repartition --where and --select."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def source(tmp_path):
    ids = pa.array(range(1000), pa.uint32())
    names = pa.array([f"n{n}" for n in range(1000)], pa.large_string())
    pq.write_table(pa.table({"id": ids, "name": names}), tmp_path / "in.parquet", row_group_size=100)
    return tmp_path / "in.parquet"


def test_where_keeps_order_and_declared_types(croupier, source, tmp_path):
    croupier("repartition", source, "-o", tmp_path / "out", "--where", "id >= 250 AND name LIKE '%0'")
    assert pq.read_table(tmp_path / "out") == pq.read_table(source).take(list(range(250, 1000, 10)))


def test_the_layout_can_use_a_computed_column(croupier, source, tmp_path):
    options = [
        "--where",
        "id < 4",
        "--select",
        "upper(name) AS label, id % 2 AS odd",
        "--partition-by",
        "odd",
    ]
    croupier("repartition", source, "-o", tmp_path / "out", *options)
    assert pq.read_table(tmp_path / "out" / "odd=1").to_pydict() == {"label": ["N1", "N3"]}


@pytest.mark.parametrize(
    ("option", "text", "status", "message"),
    [
        ("--where", "id >", 2, "--where: line 1, column 5: syntax error"),
        ("--where", "TRUE; DROP TABLE t", 2, "--where: line 1, column 5: syntax error"),
        ("--where", "name", 1, "--where: line 1, column 1: a condition must be BOOLEAN"),
        ("--select", "id, nme", 1, "--select: line 1, column 5: there is no column 'nme'"),
    ],
)
def test_a_mistake_names_its_option(croupier, source, tmp_path, option, text, status, message):
    result = croupier("repartition", source, "-o", tmp_path / "out", option, text, check=False)
    assert result.returncode == status and message in result.stderr
    assert not (tmp_path / "out").exists()
