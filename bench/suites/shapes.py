"""The layout jobs on many narrow columns with a text key, and on long strings with nested columns."""

from bench.layout_jobs import four_layouts
from bench.tables import DOCUMENTS, NARROW

CASES = [
    *four_layouts("narrow_", NARROW, key="sensor", directory="site", order="sensor"),
    *four_layouts("documents_", DOCUMENTS, key="author", directory="topic", order="author"),
]
