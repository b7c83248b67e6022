"""Pictures of ROC, precision-recall and calibration curves, alone and together."""

import pickle

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.legend import Legend

import statclf as s
from statclf import r

matplotlib.use("Agg")

CARS = s.data("mtcars")
WEIGHT = s.roc(CARS.am, CARS.wt)
POWER = s.roc(CARS.am, CARS.hp)
CHANCES = {r"_$\frac$": s.fitted(s.glm("am ~ wt", "binomial", CARS)), 2: s.fitted(s.glm("am ~ mpg", "binomial", CARS))}


def curves(ax):
    return [line for line in ax.lines if len(line.get_xdata()) > 10]


def colours(ax):
    return [to_hex(line.get_color()) for line in curves(ax)]


def legends(ax):
    return [[text.get_text() for text in box.get_texts()] for box in ax.findobj(Legend)]


@pytest.mark.parametrize("make", [s.roc, s.pr_curve, s.calibration])
def test_a_dict_of_curves_has_a_legend_of_its_keys_as_plain_text(make):
    made = {name: make(CARS.am, chance) for name, chance in CHANCES.items()}
    ax = s.plot(made, col=["red", "blue"], main="Both")
    assert colours(ax) == ["#ff0000", "#0000ff"]
    assert [text.partition(":")[0] for text in legends(ax)[0]] == [r"_$\frac$", "2"]
    assert not any(text.get_parse_math() for text in ax.get_legend().get_texts())
    assert ax.get_title() == "Both"
    first, second = made.values()
    ax = s.plot(first)
    assert s.plot(second, col="green", add=True) is ax
    assert colours(ax)[1] == "#00ff00" and len(legends(ax)[0]) == 2


def test_a_dict_must_hold_curves_of_one_kind():
    for results in ({"a": WEIGHT, "b": s.pr_curve(CARS.am, CHANCES[2])}, {"a": WEIGHT, "b": [1, 2]}):
        with pytest.raises(s.StatclfError, match="curves of one kind"):
            s.plot(results)
    with pytest.raises(s.StatclfError, match="3 values, but there are 2 curves"):
        s.plot({"a": WEIGHT, "b": POWER}, col=[1, 2, 3])


def test_an_added_curve_takes_the_coordinates_of_the_first():
    ax = s.plot(s.roc(CARS.am, CARS.wt, percent=True), legacy_axes=True)
    s.plot_roc(POWER, add=True, print_auc=True, print_auc_x=0.2)
    np.testing.assert_allclose(curves(ax)[1].get_data(), [100 - 100 * POWER.specificities, 100 * POWER.sensitivities])
    assert ax.get_xlabel() == "100 − Specificity (%)"
    assert (ax.texts[0].get_text(), ax.texts[0].xy) == ("AUC: 0.713", (80, 50))


def test_in_procs_look_legacy_axes_change_only_the_ticks():
    ax = s.plot_roc("am ~ wt", CARS, legacy_axes=True, print_thres=True)
    r.lines(POWER, col="red")
    np.testing.assert_array_equal(curves(ax)[0].get_xdata(), WEIGHT.specificities)
    assert ax.xaxis_inverted() and ax.xaxis.get_major_formatter()(0.8) == "0.2"
    assert colours(ax) == ["#000000", "#ff0000"] and not legends(ax)
    assert [text.get_text() for text in ax.texts] == ["3.180 (0.895, 0.923)"]


def test_the_users_legend_takes_the_place_of_the_automatic_one():
    ax = s.plot(WEIGHT)
    r.legend("bottomright", ["mine"], lty=1)
    s.plot(POWER, add=True)
    assert legends(ax) == [["mine"]]


def test_arguments_that_would_do_nothing_are_refused():
    with pytest.raises(s.StatclfError, match="none is open"):
        s.plot(WEIGHT, add=True)
    with pytest.raises(s.StatclfError, match="give percent to roc"):
        s.plot_roc(WEIGHT, percent=True)
    with pytest.raises(s.StatclfError, match="Did you mean 'print_auc'"):
        s.plot(WEIGHT, printauc=True)


def test_roc_draws_its_curve_if_asked_and_does_not_keep_the_figure():
    ax = s.plot_roc(WEIGHT, col="red", asp=r.NA)
    curve = s.roc(CARS.am, CARS.hp, plot=True, add=True, col="blue", ax=ax)
    assert colours(ax) == ["#ff0000", "#0000ff"]
    assert ax.get_aspect() == "auto"
    np.testing.assert_array_equal(curves(ax)[1].get_ydata(), POWER.sensitivities)
    assert 'col = "blue")' in repr(curve)
    assert b"matplotlib" not in pickle.dumps(curve)
    with pytest.raises(s.StatclfError, match="no argument 'col'.*plot=True"):
        s.roc(CARS.am, CARS.hp, col="blue")
