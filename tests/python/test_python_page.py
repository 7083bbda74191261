"""Runs the examples of docs/python.md, in order, and checks what they print."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples" / "events", tmp_path / "examples" / "events")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", page, re.DOTALL)
    assert len(examples) >= 5
    names = {}
    for code, output in examples:
        exec(code, names)
        assert capsys.readouterr().out.strip() == output.strip()
