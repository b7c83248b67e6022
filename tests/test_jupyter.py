"""A notebook run in a real kernel, with the pictures and other outputs of each cell counted."""

import nbclient
import nbformat
import pytest

SLOW = """
import time
from statclf import progress
progress._DELAY = progress._INTERVAL = 0.02
def slow(d, i):
    time.sleep(0.05)
    return 1.0
"""
# Only the number of pictures matters, so each is drawn small, and once: cropping would draw it twice.
QUICK_PICTURES = "%config InlineBackend.print_figure_kwargs = {'bbox_inches': None, 'dpi': 30}"
# Each cell, its number of pictures, and its number of other outputs. An Axes that ends a cell prints as a line of text.
CELLS = {
    "quick pictures": (QUICK_PICTURES, 0, 0),
    "set-up": ("from statclf import *\ncars = data('mtcars')\nfit = lm('mpg ~ wt', cars)" + SLOW, 0, 0),
    "the first picture": ("plot(fit)", 1, 0),
    "the second": ("plot('mpg ~ wt', data=cars)", 1, 1),
    "the user's own": ("import matplotlib.pyplot as plt\nplt.plot([1, 2, 3]);", 1, 0),
    "pairs": ("pairs(cars[['mpg', 'wt']])", 1, 0),
    "a frame": ("plot(cars[['mpg', 'wt', 'hp']])", 1, 0),
    "discriminants": ("plot(lda('am ~ wt', cars))", 1, 0),
    "images": ("import numpy as np\nplot_images(np.arange(32.0).reshape(2, 4, 4))", 1, 0),
    "two in a cell": ("plot(cars.wt, cars.mpg)\nplot(fit, which=[1, 2])", 2, 0),
    "on the user's axes": ("figure, axes = plt.subplots(1, 2)\nplot(fit, which=[1, 2], ax=axes)", 1, 0),
    "assigned": ("kept = plot(fit, which=[1, 2])", 1, 0),
    "recalled": ("kept", 1, 0),
    "closed and then shown": ("closed = plot(fit, which=[1, 2])\nplt.close()\nclosed", 1, 0),
    "shown early": ("plot(fit, which=[1, 2])\nplt.show()", 1, 0),
    "displayed": ("display(plot(fit, which=[1, 2]))\nplt.close()", 1, 0),
    "one bar": ("result = boot(cars, slow, 12)", 0, 1),
    "several bars": ("for turn in range(3):\n    result = boot(cars, slow, 6)\nprint('done')", 0, 2),
    "a ggplot": ("import statclf.tidyverse as t\np = t.ggplot(cars, t.aes('wt')) + t.geom_bar()\np.show()", 1, 0),
    "a ggplot as a value": ("p", 1, 0),
    "a page of ggplots": ("t.grid_arrange(p, p)", 1, 0),
    "not interactive": ("plt.ioff()\nplot(fit, which=[1, 2])", 1, 0),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The outputs that each cell is saved with, and every text that was displayed meanwhile."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source, *_ in CELLS.values()])
    displayed = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, cell, index):
            displayed.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, cell, index)

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND", raising=False)
        patch.delenv("TQDM_DISABLE", raising=False)
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        Client(notebook, timeout=300, kernel_name="python3").execute()
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}, displayed


def test_an_error_shows_only_the_cell(tmp_path, monkeypatch):
    monkeypatch.delenv("STATCLF_TRACEBACK", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cell = nbformat.v4.new_code_cell("from statclf import data, lm\nlm('mpg ~ wgt', data('mtcars'))")
    notebook = nbformat.v4.new_notebook(cells=[cell])
    nbclient.NotebookClient(notebook, timeout=300, kernel_name="python3", allow_errors=True).execute()
    (error,) = notebook.cells[0].outputs
    assert "no column 'wgt'" in error.evalue
    text = "".join(error.traceback)
    assert text.count("Cell") == 1
    assert "File" not in text


def test_each_cell_shows_its_pictures_once_and_leaves_no_trace_of_a_bar(run):
    outputs, displayed = run
    pictures = {name: sum("image/png" in each.get("data", ()) for each in found) for name, found in outputs.items()}
    counts = {name: (pictures[name], len(found) - pictures[name]) for name, found in outputs.items()}
    assert counts == {name: tuple(expected) for name, (_, *expected) in CELLS.items()}
    assert any(text.startswith("boot:") and "/12" in text for text in displayed)
    assert outputs["one bar"][0].data == {"text/plain": ""}
