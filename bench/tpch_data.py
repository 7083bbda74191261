"""TPC-H's tables and query texts, both from installed packages."""

import json
import subprocess
import sys
from pathlib import Path

TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]
REQUIREMENTS = Path(__file__).resolve().parent.parent / "tools" / "requirements-tpch.txt"

_PRINT_QUERIES = """
import glob, json, duckdb
connection = duckdb.connect()
connection.load_extension(glob.glob("duckdb_extension_tpch/extensions/*/tpch.duckdb_extension")[0])
print(json.dumps(connection.sql("FROM tpch_queries()").fetchall()))
"""


def queries() -> dict[int, str]:
    """The 22 queries by number, with the specification's validation parameters."""
    packages = Path(sys.prefix) / "tpch-queries"
    if not packages.exists():
        pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
        subprocess.run([*pip, "--target", packages, "-r", REQUIREMENTS], check=True)
    printed = subprocess.check_output([sys.executable, "-c", _PRINT_QUERIES], cwd=packages)
    return {number: text.strip().rstrip(";") for number, text in json.loads(printed)}


def generate(directory: Path, scale: float) -> dict[str, Path]:
    """Each table's Parquet file. Files that are already there are kept."""
    paths = {table: directory / f"{table}.parquet" for table in TABLES}
    if not all(path.exists() for path in paths.values()):
        generator = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([generator, "parquet", "-s", str(scale), "--output-dir", directory], check=True)
    return paths
