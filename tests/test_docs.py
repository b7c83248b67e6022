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
from statclf.rlang.functions import formula_names

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHER_PAGES = [ROOT / "CHANGELOG.md", ROOT / "data" / "README.md", ROOT / "vignettes" / "README.md"]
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


def anchors(page):
    """The names by which a link can point at each heading of a page, as GitHub makes them."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *OTHER_PAGES], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)", page.read_text("utf-8")):
        path, _, heading = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (heading and heading not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]


def star_imported(module):
    namespace = {}
    exec(f"from {module} import *", namespace)
    return {name for name in namespace if not name.startswith("_")}


def test_the_star_import_hides_only_the_names_that_the_manual_lists():
    ours = star_imported("statclf")
    assert ours & star_imported("numpy") == {"mean"}
    assert ours & star_imported("matplotlib.pyplot") == {"plot", "step", "table"}
    page = " ".join((ROOT / "docs" / "coming-from-r.md").read_text("utf-8").split())
    assert "hides four names from those libraries: NumPy's `mean`, and pyplot's `plot`, `step` and `table`." in page


def test_the_manual_lists_the_functions_that_a_formula_can_call():
    page = (ROOT / "docs" / "formulas.md").read_text("utf-8")
    table = page.partition("| Kind | Functions |")[2].partition("\n\n")[0]
    distributions = re.search(r"`q` before (.*)", table)[1]
    listed = set(re.findall(r"`([\w.]+)`", re.sub(r"and likewise .*", "", table)))
    listed |= {prefix + name for prefix in "dpq" for name in re.findall(r"`(\w+)`", distributions)}
    # The page describes NumPy's functions as a group, `offset` as a term and `%in%` as an operator.
    callable_names = {name for name in formula_names() if not name.startswith("np.")} - {"offset", "%in%"}
    assert listed - {"np.log"} == callable_names


def test_the_readme_shows_what_the_command_writes():
    page = (ROOT / "README.md").read_text("utf-8")
    assert statclf.port(re.search(r"```r\n(.*?)```", page, re.S)[1]) == EXAMPLE.search(page)[1]
