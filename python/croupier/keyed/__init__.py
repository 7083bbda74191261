"""Keyed collections of Python objects, with the names and meanings of PySpark's RDDs."""

from croupier.keyed.context import SparkContext
from croupier.keyed.merging import ResultIterable
from croupier.keyed.partitioners import HashPartitioner, Partitioner, RangePartitioner, portable_hash
from croupier.keyed.rdd import RDD

__all__ = [
    "RDD",
    "HashPartitioner",
    "Partitioner",
    "RangePartitioner",
    "ResultIterable",
    "SparkContext",
    "portable_hash",
]
