"""What the layers of ported plots compute, against R's `ggplot_build`. record.R writes plots.json."""

import json
from pathlib import Path

import numpy as np
import pytest

from statclf import port
from statclf.errors import StatclfWarning
from statclf.plotnine.plot import _drawing
from statclf.r import data, runif, set_seed
from statclf.tidyverse import aes, geom_jitter, geom_point, geom_smooth, geom_violin, ggplot, position_jitter

FOLDER = Path(__file__).parent
PLOTS = (FOLDER / "plots.R").read_text(encoding="utf-8").splitlines()
RECORDED = json.loads((FOLDER / "plots.json").read_text(encoding="utf-8"))


def built(plot):
    with _drawing():
        plot._build()
    return plot.layers[0].data


@pytest.mark.parametrize(("line", "expected"), list(zip(PLOTS, RECORDED, strict=True)), ids=range(1, len(PLOTS) + 1))
def test_a_layer_has_the_values_of_r(line, expected):
    variables = {}
    exec(port(f"library(ggplot2)\np <- {line}"), variables)
    found = built(variables["p"])
    # How R's spline shrinks a straight line depends on which eigenvectors LAPACK gives for a repeated eigenvalue.
    tolerance = 2e-3 if "Wage" in line else 1e-6
    for name, values in expected.items():
        if name == "x" and "xmiddle" in expected:
            continue  # R has no such column, or one that it does not draw.
        ours = np.sort(found[name].to_numpy(float))
        np.testing.assert_allclose(ours[:: 6 if len(ours) > 40 else 1], values, tolerance, 1e-6, err_msg=name)


def test_a_loess_of_few_values_has_the_curve_of_r():
    with pytest.warns(StatclfWarning, match="without a band"):
        curve = built(ggplot(data("mtcars"), aes(lambda d: d["cyl"] * 1.0, "mpg")) + geom_smooth(n=4))["y"]
    np.testing.assert_allclose(curve, [26.66364, 21.28081, 18.71111, 15.1], rtol=1e-6)


@pytest.mark.parametrize(
    ("layer", "next_in_r"),
    [(geom_point(), 0.2655087), (geom_jitter(), 0.5728534), (geom_point(position=position_jitter(seed=3)), 0.2655087)],
)
def test_the_random_stream_moves_as_in_r(layer, next_in_r):
    set_seed(1)
    built(ggplot(data("mtcars"), aes("cyl", "mpg")) + layer)
    assert runif(1) == pytest.approx(next_in_r, abs=1e-7)


def test_an_untrimmed_violin_has_the_tails_of_r():
    heights = built(ggplot(data("mtcars"), aes(lambda d: d["am"] > 0, "mpg")) + geom_violin(trim=False))["y"]
    # plotnine divides the IQR by 1.349, and R by 1.34.
    assert [heights.min(), heights.max()] == pytest.approx([5.03, 43.87], abs=0.05)
