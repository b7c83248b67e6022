"""The files that are written from the records must be current."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FILES = runpy.run_path(str(ROOT / "docs" / "reference" / "write.py"))["FILES"]


@pytest.mark.parametrize("path", FILES)
def test_the_file_is_current(path):
    is_current = (ROOT / path).read_text("utf-8") == FILES[path]()
    assert is_current, f"{path} is out of date. Run `make reference`."
