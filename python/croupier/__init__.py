"""Spark's shuffle and partitioning, native and self-tuning."""

from croupier._native import __version__

__all__ = ["__version__"]
