"""Keep a notebook from showing a picture twice."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from statclf.plots.devices import library

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def shown_once(figure: "Figure") -> "Figure":
    """The same figure, made ready to be the value of a notebook's cell.

    Jupyter draws a Figure that is a cell's value, and then matplotlib's inline back end draws every open figure.
    IPython asks an object's `_ipython_display_` before its other formatters, so that is where the first is left out.
    """
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        vars(figure)["_ipython_display_"] = partial(_leave_to_back_end, figure, ipython.get_ipython().execution_count)
    return figure


def _leave_to_back_end(figure: "Figure", drawn_in_cell: int) -> None:
    """Show nothing if the back end is about to. NotImplementedError tells IPython to show the figure as usual."""
    shell = sys.modules["IPython"].get_ipython()
    pyplot = library("pyplot")
    # The kernel's display hook holds a message only while it formats a cell's value, and so not in `plt.show()`.
    is_value_of_cell = getattr(shell.displayhook, "msg", None) and shell.execution_count == drawn_in_cell
    is_open = figure.canvas.manager in library("_pylab_helpers").Gcf.get_all_fig_managers()
    if not (is_value_of_cell and is_open and pyplot.isinteractive() and "inline" in pyplot.get_backend()):
        raise NotImplementedError
