"""ROCR's fronts where they are not simply R's. tests/porting/scripts/curves.R compares them with R."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from statclf import r
from statclf.porting.port import Port

matplotlib.use("Agg")

SCORES = np.array([0.9, 0.8, 0.8, 0.8, 0.3, 0.1])
TRUTH = np.array([1, 1, 0, 0, 0, 1])


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_and_its_area_are_those_of_roc(seed):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(30) % 2)
    scores = np.round(random.normal(truth), 1)
    curve = r.roc(truth, scores, direction="<")
    made = pickle.loads(pickle.dumps(r.prediction(scores, truth)))
    points = r.performance(made, "sens", "spec")
    np.testing.assert_allclose(points.x_values[0], curve.specificities[::-1])
    np.testing.assert_allclose(points.y_values[0], curve.sensitivities[::-1])
    assert r.performance(made, "auc", fpr_stop=1 - 1e-12).y_values[0] == pytest.approx(curve.auc)


def test_a_factor_whose_positive_class_is_unclear_needs_its_order():
    labels = pd.Categorical.from_codes(TRUTH, ["well", "ill"])
    with pytest.raises(r.StatclfError, match="unclear.*label_ordering"):
        r.prediction(SCORES, labels)
    with pytest.raises(r.StatclfError, match=r"label_ordering=\['well', 'ill'\] if a high score means 'ill'"):
        r.prediction([SCORES, SCORES], [labels.reorder_categories(["ill", "well"]), labels])
    expected = r.prediction(SCORES, TRUTH).tp[0]
    np.testing.assert_array_equal(r.prediction(SCORES, labels, ["well", "ill"]).tp[0], expected)
    np.testing.assert_array_equal(r.prediction(SCORES, labels.as_ordered().add_categories("unused")).tp[0], expected)


def test_the_break_even_point_between_two_cutoffs_has_the_common_value():
    # Precision falls from 1 to 1/2 while recall rises from 1/3 to 2/3, so they meet four fifths of the way.
    point = r.performance(r.prediction(SCORES, TRUTH), "prbe")
    assert (point.x_values[0], point.y_values[0]) == pytest.approx((0.82, 0.6))


def test_each_group_of_tied_scores_is_interpolated_for_the_area_under_precision():
    made = r.prediction([2] * 6 + [1] * 3, [0, 0, 0, 1, 1, 1, 1, 1, 1])
    precisions = [1, 1 / 2, 2 / 4, 3 / 6, 4 / 7, 5 / 8, 6 / 9]
    assert r.performance(made, "aucpr").y_values[0] == pytest.approx(np.trapezoid(precisions, dx=1 / 6))


@pytest.mark.parametrize(
    ("scores", "labels", "message"),
    [
        (TRUTH, SCORES, "two classes, but has 4.*scores come first"),
        (pd.Categorical(TRUTH), TRUTH, "not predicted classes"),
        ([np.nan, np.inf, 1], [0, 1, 1], "2 missing or infinite"),
        ([1, 2, 3], [0, None, 1], "labels has 1 missing"),
        (np.column_stack([SCORES, 1 - SCORES]), TRUTH, "only that of the positive class"),
        (SCORES[1:], TRUTH, "predictions"),
        (pd.Series(SCORES, list("abcdef")), pd.Series(TRUTH, list("fedcba")), "different orders"),
    ],
)
def test_bad_scores_and_labels_are_refused(scores, labels, message):
    with pytest.raises(r.StatclfError, match=message):
        r.prediction(scores, labels)


def test_what_does_not_apply_is_refused():
    made = r.prediction(SCORES, TRUTH)
    with pytest.raises(r.StatclfError, match="does not have ROCR's measure 'rch'"):
        r.performance(made, "rch")
    with pytest.raises(r.StatclfError, match="fpr_stop does not apply"):
        r.performance(made, "acc", fpr_stop=0.5)
    with pytest.raises(r.StatclfError, match="one number"):
        r.plot(r.performance(made, "auc"))


def test_each_run_is_drawn_and_so_is_their_average():
    runs = r.performance(r.prediction([[4, 3, 2, 1], [4, 3, 2, 1]], [[1, 1, 0, 0], [0, 0, 1, 1]]), "tpr", "fpr")
    ax = r.plot(runs, col=["red", "blue"])
    assert r.plot(runs, avg="threshold", add=True) is ax
    assert [to_hex(line.get_color()) for line in ax.lines] == ["#ff0000", "#0000ff", "#000000"]
    np.testing.assert_array_equal(ax.lines[0].get_data(), [runs.x_values[0], runs.y_values[0]])
    np.testing.assert_allclose(ax.lines[2].get_data(), [np.linspace(1, 0, 5)] * 2)


def test_a_port_reads_only_slots_as_attributes():
    code = Port.of('p <- performance(prediction(1:2, 0:1), "auc"); p@y.values[[1]]; p@`__class__`').script()
    assert "p.y_values[0]" in code and 'slot(p, "__class__")' in code
    with pytest.raises(r.StatclfError, match="has no slot '__class__'"):
        r.slot(r.prediction(SCORES, TRUTH), "__class__")
