"""Every format to S3 and back, against moto's server on loopback."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from test_s3 import Bucket, server  # noqa: F401


@pytest.mark.parametrize("format_", ["parquet", "csv", "json", "orc", "arrow"])
def test_a_glob_over_partitions_gives_their_rows(croupier, server, tmp_path, format_):  # noqa: F811
    bucket = Bucket(server.client)
    rows = range(30_000)
    pq.write_table(
        pa.table({"id": rows, "s": [f"line\n{i}" for i in rows], "p": [i % 3 for i in rows]}), tmp_path / "t"
    )
    croupier("repartition", tmp_path / "t", "-o", bucket.table, "--partition-by", "p", "--format", format_)
    small_splits = ["--conf", "spark.sql.files.maxPartitionBytes=100k"]
    croupier("repartition", f"{bucket.table}/p=[02]/part-*", "-o", tmp_path / "copy", *small_splits)
    copy = pq.read_table(tmp_path / "copy").sort_by("id")
    assert copy.to_pylist() == [{"id": i, "s": f"line\n{i}", "p": i % 3} for i in rows if i % 3 != 1]
