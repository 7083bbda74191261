"""Prints the pyarrow folder to build a wheel against."""

import os
from importlib.metadata import distribution
from pathlib import Path

pyarrow = distribution("pyarrow")
user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
cache = Path(os.environ.get("CROUPIER_CACHE") or user_cache / "croupier")
# pip puts its copy in a new folder each time, which defeats ccache. The copy of ./dev stays put.
cached = cache / f"arrow-{pyarrow.version}" / "pyarrow"
print(cached if cached.is_dir() else pyarrow.locate_file("pyarrow"))
