"""`coords` where it is not simply pROC's. tests/porting/scripts/curves.R compares it with R."""

import numpy as np
import pytest

import statclf as s

CURVE = s.roc([0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1], [1, 2, 3, 3, 5, 7, 3, 4, 5, 8, 9])


@pytest.mark.parametrize("figure", ["specificity", "sensitivity", "fpr", "fnr", "tpr", "tn", "fp", "tp", "fn"])
def test_every_input_finds_the_corners_with_their_thresholds(figure):
    corners = s.coords(CURVE, "local maximas", ret="all")
    np.testing.assert_allclose(s.coords(CURVE, corners[figure], figure, "all"), corners)


def test_local_maxima_are_beaten_by_no_other_point():
    backwards = s.roc([1, 1, 0, 0, 0], [1, 2, 3, 4, 5], direction="<")
    assert s.coords(backwards, "local maximas")["threshold"].tolist() == [-np.inf, np.inf]


def test_points_that_are_equally_good_are_all_best_whatever_the_rounding():
    # Of ten rows in each class, 9 + 8 and 10 + 7 are classed rightly, but 0.9 + 0.8 is not 1 + 0.7 in floating point.
    curve = s.roc(controls=[1] * 7 + [2] + [3] * 2, cases=[2] + [3] * 9)
    assert s.coords(curve, "best")["threshold"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((90, "specificity"), "runs from 0 to 1, but x has 90"),
        ((0.5, "accuracy"), "input cannot be 'accuracy'"),
        (([1, np.nan],), "none missing"),
        (("best", "threshold", ["all", "tp"]), "by itself"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(s.StatclfError, match=message):
        s.coords(CURVE, *arguments)
