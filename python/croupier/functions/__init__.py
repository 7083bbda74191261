"""Spark's functions, under the names of `pyspark.sql.functions`.

As there, a str names a column, except where the function takes plain text, such as a pattern or a separator.
"""

# ruff: noqa: F403
from croupier.functions.aggregates import *
from croupier.functions.collections import *
from croupier.functions.dates import *
from croupier.functions.general import *
from croupier.functions.numbers import *
from croupier.functions.strings import *


def __getattr__(name: str) -> object:
    raise AttributeError(f"Croupier does not have the function {name!r}")
