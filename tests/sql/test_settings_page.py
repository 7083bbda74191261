"""docs/settings.md is generated from the declarations. RECORD=settings writes it anew."""

import json
import os
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "settings.md"
INTRODUCTION = """\
<!-- Generated from src/base/settings.cc: RECORD=settings pytest tests/sql/test_settings_page.py -->
# Settings

Give a setting with `--conf KEY=VALUE`, or in SQL with `SET KEY=VALUE`. `SET -v` lists them with their present
values. Spark's names are used wherever they mean the same, and Croupier's own start with `spark.croupier.`.

Any other Spark, Hive or Hadoop setting is ignored, with one notice. Sizes read as in Spark:
`512m`, `2g`, `64MB`.

| setting | default | meaning |
|---|---|---|
"""


def test_the_page_is_current(croupier):
    page = INTRODUCTION
    for setting in map(json.loads, croupier("sql", "SET -v", "--format", "json").stdout.splitlines()):
        default = "unset" if setting["value"] == "<undefined>" else f"`{setting['value']}`"
        page += f"| `{setting['key']}` | {default} | {setting['meaning']} |\n"
    if "settings" in os.environ.get("RECORD", ""):
        PAGE.write_text(page)
    assert PAGE.read_text() == page
