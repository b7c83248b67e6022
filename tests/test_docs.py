"""Each page's Python blocks run in order, as if typed at the prompt. A text block right after one is its output."""

import contextlib
import io
import re
import warnings
from pathlib import Path

import pytest
from matplotlib import pyplot
from r.replay import as_typed

import statclf.r

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\s*^```text\n(.*?)^```)?", re.S | re.M)


def lines(text):
    return [line.rstrip() for line in text.strip("\n").rstrip().splitlines()]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in EXAMPLE.finditer(page.read_text("utf-8")):
        out = io.StringIO()
        with contextlib.redirect_stdout(out), warnings.catch_warnings(action="ignore", category=statclf.StatclfWarning):
            as_typed(example[1], namespace)
        pyplot.close("all")
        if example[2] is not None:
            assert lines(out.getvalue()) == lines(example[2]), example[1]


def test_the_python_column_of_the_porting_tables_runs():
    page = (ROOT / "docs" / "coming-from-r.md").read_text("utf-8")
    cells = re.findall(r"^\| `.*?` \| (`.*?`) \|.*\|$", page, re.M)
    assert len(cells) > 20
    namespace = {}
    for code in [EXAMPLE.search(page)[1], *(code for cell in cells for code in re.findall("`(.*?)`", cell))]:
        exec(code, namespace)


def test_every_public_name_is_in_the_docs():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert not [name for name in statclf.r.__all__ if not re.search(rf"`{name}\b", text)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_readme_shows_what_the_command_writes():
    page = (ROOT / "README.md").read_text("utf-8")
    assert statclf.port(re.search(r"```r\n(.*?)```", page, re.S)[1]) == EXAMPLE.search(page)[1]
