"""Each vignette prints its saved transcript. To save one: python vignettes/NAME.py > tests/transcripts/NAME.txt"""

import ast
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import matplotlib
import pytest
from matplotlib import pyplot

from statclf import port

matplotlib.use("Agg")

HERE = Path(__file__).parent
VIGNETTES = sorted(HERE.parent.glob("vignettes/*.py"))
# From these words on, a vignette prints results of scikit-learn's random draws, which may change with its version.
DRAWN_FROM = {"tree_methods": "randomForest("}
DECIMAL = re.compile(r"\d+\.\d+")


def transcript(name):
    return (HERE / "transcripts" / f"{name}.txt").read_text("utf-8")


def assert_prints_transcript(printed, name):
    """It must be exact, but that the figures of forests and boosting may vary by a tenth."""
    if name not in DRAWN_FROM:
        assert printed == transcript(name)
        return
    exact, drawn = printed.split(DRAWN_FROM[name], 1)
    saved_exact, saved_drawn = transcript(name).split(DRAWN_FROM[name], 1)
    assert exact == saved_exact
    assert DECIMAL.sub("0", drawn).split() == DECIMAL.sub("0", saved_drawn).split()
    figures, saved_figures = ([float(each) for each in DECIMAL.findall(text)] for text in (drawn, saved_drawn))
    assert figures == pytest.approx(saved_figures, rel=0.1)


@pytest.mark.parametrize("path", VIGNETTES, ids=lambda path: path.stem)
def test_vignette_prints_its_transcript_and_saves_its_pictures(path, capsys, tmp_path, monkeypatch):
    notebook = jupytext.read(path)
    script = path.read_text("utf-8")
    assert notebook.metadata["jupytext"]["text_representation"]["format_name"] == "percent"
    assert (notebook.cells[0].cell_type, notebook.cells[0].source[:2]) == ("markdown", "# ")
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    # The cells are the script, so running them tests both.
    assert ast.dump(ast.parse("\n".join(cells))) == ast.dump(ast.parse(script))
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for cell in cells:
        exec(cell, namespace)
        pyplot.close("all")
    assert_prints_transcript(capsys.readouterr().out, path.stem)
    saved = [picture.name for picture in tmp_path.rglob("*.png")]
    assert sorted(saved) == sorted(set(re.findall(r"[\w-]+\.png", script)))
    assert saved or path.stem == "smarket"


def test_the_lab_runs_without_extras(tmp_path):
    absent = "sys.modules.update(dict.fromkeys(['matplotlib', 'numba', 'sklearn', 'dask']))"
    code = f"import runpy, sys; {absent}; runpy.run_path(sys.argv[1], run_name='__main__')"
    command = [sys.executable, "-c", code, HERE.parent / "vignettes" / "smarket.py"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == transcript("smarket")


def test_the_tidyverse_lab_shows_the_port_of_its_own_r():
    cells = jupytext.read(HERE.parent / "vignettes" / "tidyverse_lab.py").cells
    in_r = [re.search(r"```r\n(.*?)```", cell.source, re.S)[1] for cell in cells if cell.cell_type == "markdown"]
    python = [cell.source for cell in cells if cell.cell_type == "code"]
    assert port("".join(in_r)) == "\n".join(python) + "\n"


def test_the_lab_has_the_books_figures():
    figures = ["0.191213", "0.4801587", "-0.6420190", "-0.5135293", "0.5595238", "[1] 0.5\n", "0.5357143", "0.4642857"]
    assert not [figure for figure in figures if figure not in transcript("smarket")]


def test_the_labs_on_trees_and_support_vectors_have_rs_figures():
    figures = {
        "tree_methods": [
            "0.4575 = 170.7 / 373",
            "104  33",
            "75 75 75 74 82 83 83 85 82",
            "97  25",
            "102  31",
            "35.28688",
        ],
        "support_vectors": [" 1  2  5  7 14 16 17", "best performance: 0.07", "1 67 10", "( 20 20 11 7 )", "2 0 6 2 0"],
    }
    assert not [figure for name in figures for figure in figures[name] if figure not in transcript(name)]
