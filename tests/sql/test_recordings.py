"""The answers in the case files are still what Spark gives."""

import os

import pytest
from sql.case_files import CASES, recorded

TO_RECORD = os.environ.get("RECORD", "").split()
FILES = [path for path in sorted(CASES.glob("*.sql")) if TO_RECORD in ([], ["all"]) or path.stem in TO_RECORD]


@pytest.mark.slow
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_recording_is_sparks_answer(spark, path, tmp_path):
    text = recorded(spark, path, tmp_path)
    if TO_RECORD:
        path.write_text(text)
        pytest.skip("recorded")
    assert text == path.read_text()
