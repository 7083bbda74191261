"""Reads inputs by copying them through the command."""

import itertools

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


class Reader:
    def __init__(self, croupier, scratch):
        self.croupier = croupier
        self.outputs = (scratch / f"copy-{index}" for index in itertools.count())
        self.stderr = ""

    def copy(self, *arguments, **options):
        """The directory that the inputs were written to."""
        output = next(self.outputs)
        self.stderr = self.croupier("repartition", *arguments, "-o", output, **options).stderr
        return output

    def __call__(self, *arguments, **options):
        """The inputs' rows, in order."""
        files = sorted(self.copy(*arguments, **options).glob("*.parquet"))
        return pa.concat_tables(
            pq.ParquetFile(file, coerce_int96_timestamp_unit="us").read() for file in files
        )

    def error(self, *arguments, status=1):
        """The message of a copy that must fail and leave nothing behind."""
        output = next(self.outputs)
        result = self.croupier("repartition", *arguments, "-o", output, check=False, errors="replace")
        assert result.returncode == status, result.stderr
        assert not output.exists()
        return result.stderr


@pytest.fixture
def read(croupier, tmp_path_factory):
    return Reader(croupier, tmp_path_factory.mktemp("copies"))


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or a table (as Parquet) below tmp_path, and returns the path."""

    def write(name, content, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            pq.write_table(pa.table(content), path, **options)
        return path

    return write
