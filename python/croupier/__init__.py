"""Spark's shuffle and partitioning, native and self-tuning.

`repartition`, `compact`, `inspect` and `sql` do what the commands do, and `partition` divides a table in
memory. `Session` has PySpark's DataFrames and keyed collections.
"""

import importlib
from typing import TYPE_CHECKING, Any

from croupier import errors, functions, types
from croupier._native import __version__
from croupier.arrow import ArrowTable
from croupier.column import Column
from croupier.dataframe import DataFrame, GroupedData
from croupier.errors import AnalysisException, CroupierError, CroupierWarning
from croupier.functions import broadcast
from croupier.operations import compact, inspect, partition, repartition, sql
from croupier.results import Inspection, WriteResult
from croupier.row import Row
from croupier.session import Session
from croupier.window import Window, WindowSpec

if TYPE_CHECKING:
    from croupier.keyed import (
        RDD,
        HashPartitioner,
        Partitioner,
        RangePartitioner,
        SparkContext,
        portable_hash,
    )
    from croupier.spark import jar as spark_jar

SparkSession = Session

__all__ = [
    "RDD",
    "AnalysisException",
    "ArrowTable",
    "Column",
    "CroupierError",
    "CroupierWarning",
    "DataFrame",
    "GroupedData",
    "HashPartitioner",
    "Inspection",
    "Partitioner",
    "RangePartitioner",
    "Row",
    "Session",
    "SparkContext",
    "SparkSession",
    "Window",
    "WindowSpec",
    "WriteResult",
    "__version__",
    "broadcast",
    "compact",
    "errors",
    "functions",
    "inspect",
    "partition",
    "portable_hash",
    "repartition",
    "spark_jar",
    "sql",
    "types",
]


def __getattr__(name: str) -> Any:
    """Keyed collections need cloudpickle and take a while to import, so they wait until they are used."""
    if name == "spark_jar":
        return importlib.import_module("croupier.spark").jar
    if name in __all__:
        return getattr(importlib.import_module("croupier.keyed"), name)
    raise AttributeError(f"module 'croupier' has no attribute {name!r}")
