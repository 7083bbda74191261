"""Spark's shuffle and partitioning, native and self-tuning.

`repartition`, `compact`, `inspect` and `sql` do what the commands do, and `partition` divides a table in
memory. `Session` has PySpark's DataFrames and keyed collections.
"""

from croupier import errors, functions, types
from croupier._native import __version__
from croupier.arrow import ArrowTable
from croupier.column import Column
from croupier.dataframe import DataFrame, GroupedData
from croupier.errors import AnalysisException, CroupierError, CroupierWarning
from croupier.functions import broadcast
from croupier.keyed import RDD, HashPartitioner, Partitioner, RangePartitioner, SparkContext, portable_hash
from croupier.operations import compact, inspect, partition, repartition, sql
from croupier.results import Inspection, WriteResult
from croupier.row import Row
from croupier.session import Session
from croupier.window import Window, WindowSpec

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
    "sql",
    "types",
]
