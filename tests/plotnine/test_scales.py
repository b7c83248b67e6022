"""The colours, sizes, widths, levels and labels that ported plots get."""

import numpy as np
import pytest
from matplotlib.text import Text

from statclf import port
from statclf.errors import StatclfError, StatclfWarning
from statclf.plotnine.plot import _drawing
from statclf.r import data, prcomp
from statclf.tidyverse import ggplot, ggroc

START = """library(ggplot2)
d <- data.frame(x = 1:4, v = c(-5, 0, 0.5, 5), g = c("a", "a", NA, NA), day = as.Date("2021-01-01") + 0:3 * 200)
"""


def ported(script):
    variables = {}
    exec(port(f"{START}p <- {script}"), variables)
    return variables["p"]


def marks(script):
    plot = ported(script)
    with _drawing():
        plot._build()
    return plot.layers[0].data


def texts(script):
    return {each.get_text() for each in ported(script).draw().findobj(Text)}


@pytest.mark.parametrize("scale", ["gradient", "gradient2", "viridis_c", "distiller"])
def test_a_value_beyond_the_limits_is_grey(scale):
    fills = marks(f"ggplot(d, aes(x, 1, fill = v)) + geom_tile() + scale_fill_{scale}(limits = c(-1, 0.5))")["fill"]
    assert list(fills == "#7f7f7f") == [True, False, False, True]


def test_an_area_is_proportional_to_its_value():
    sizes = marks("ggplot(d, aes(x, x, size = x)) + geom_point() + scale_size_area()")["size"]
    np.testing.assert_allclose(sizes, [3, 4.242641, 5.196152, 6], rtol=1e-6)


def test_dates_have_the_usual_blues():
    colours = marks("ggplot(d, aes(x, x, colour = day)) + geom_point()")["color"]
    assert list(colours.iloc[[0, -1]]) == ["#132b43", "#56b1f7"]


def test_a_missing_line_type_draws_no_line():
    lines = ported("ggplot(d, aes(x, v, linetype = g)) + geom_line()").draw().axes[0].lines
    assert [list(each.get_xdata()) for each in lines if each.get_linestyle() != "None"] == [[1, 2]]


def test_bars_keep_their_width_when_limits_leave_some_out():
    with pytest.warns(StatclfWarning, match="leaves out 1 rows"):
        bars = marks("ggplot(d, aes(day, x)) + geom_col() + xlim(as.Date(c('2020-01-01', '2022-07-01')))")
    np.testing.assert_allclose(bars["xmax"] - bars["xmin"], [180] * 3)


def test_a_stack_on_a_log_scale_ends_at_its_total_unlike_in_r():
    bars = marks("ggplot(d[1:2, ], aes(g, 10^x, group = x)) + geom_col() + scale_y_log10()")
    np.testing.assert_allclose(10 ** bars[["ymin", "ymax"]], [[1, 100], [100, 110]])


@pytest.mark.parametrize(
    ("heights", "option", "levels"),
    [
        ("0, 1", "bins = 2", [0.5, 1]),
        ("3.3, 47", "bins = 5", [9.6, 19.2, 28.8, 38.4]),
        ("-12.2, 130", "bins = 3", [0, 75]),
        ("101, 109", "bins = 5", [101.2, 103.4, 105.6, 107.8]),
        ("0.013, 0.97", "binwidth = 0.319", [0.319, 0.638, 0.957]),
    ],
)
def test_the_levels_of_contours(heights, option, levels):
    lines = marks(f"ggplot(expand.grid(x = 1:2, y = 1:2), aes(x, y, z = c({heights})[x])) + geom_contour({option})")
    np.testing.assert_allclose(lines["level"].unique(), levels)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("ggplot(d, aes(x)) + stat_function(fun = dnorm, aes(colour = 'one'))", {"y", "colour"}),
        ("ggplot(d, aes(x, 1, fill = 'one')) + geom_col()", {"y", "fill"}),
        ("ggplot(d, aes(x, v, colour = 'one')) + geom_point() + geom_point(aes(colour = g))", {"g"}),
        ("ggplot(d, aes(day, v)) + geom_point()", {"Jan 2021", "Jan 2022"}),
        ("ggplot(d, aes(day, v)) + geom_point() + scale_x_date(date_labels = '%y/%m')", {"21/01"}),
    ],
)
def test_default_labels_are_those_of_ggplot2(script, expected):
    assert expected <= texts(script)


def test_an_roc_curve_takes_the_looks_of_a_line():
    assert set(marks("pROC::ggroc(pROC::roc(c(0, 1, 0, 1), d$v, quiet = TRUE), colour = 'red')")["color"]) == {
        "#ff0000"
    }


def test_wrong_data_is_named_by_its_kind():
    with pytest.raises(StatclfError, match=r"must be a data frame, not this [\w ()]+\. Make one"):
        ggplot(prcomp(data("mtcars")))
    with pytest.raises(StatclfError, match="needs a result of roc"):
        ggroc(data("mtcars"))
