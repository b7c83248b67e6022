import numpy as np
import pytest
from matplotlib.figure import Figure

import statclf as s
from statclf import r
from statclf.inference.partial_dependence import partial_dependence
from statclf.models.core.interface import estimate_of

SEATS = s.data("Carseats")


@pytest.fixture(scope="module")
def fit():
    s.set_seed(1)
    return r.gbm("Sales ~ Price + Age + ShelveLoc", "gaussian", SEATS, n_trees=10, shrinkage=1, cv_folds=2)


@pytest.fixture
def ax():
    return Figure().subplots()


def test_for_stumps_of_all_the_rows_the_grid_has_the_mean_prediction():
    fit = r.gbm("Sales ~ Price + ShelveLoc", "gaussian", SEATS, n_trees=5, bag_fraction=1, shrinkage=1)
    grid = s.plot(fit, "Price", continuous_resolution=7, return_grid=True)
    expected = partial_dependence(fit, SEATS, "Price", grid.Price.to_numpy(), estimate_of(fit).means)
    np.testing.assert_allclose(grid.y, expected)


def test_one_predictor_gives_the_curve_of_its_grid(fit, ax):
    s.plot(fit, i="Age", ax=ax)
    np.testing.assert_allclose(ax.lines[0].get_xydata(), s.plot(fit, 2, return_grid=True))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Age", "Sales")


def test_a_factor_gives_a_curve_for_each_level(fit, ax):
    s.plot(fit, ["ShelveLoc", "Price"], ax=ax)
    grid = s.plot(fit, [3, 1], return_grid=True)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Bad", "Good", "Medium"]
    np.testing.assert_allclose(ax.lines[1].get_xydata(), grid.loc[grid.ShelveLoc == "Good", ["Price", "y"]])


def test_two_numbers_give_colours(fit, ax):
    s.plot(fit, [1, 2], continuous_resolution=4, ax=ax)
    np.testing.assert_allclose(ax.collections[0].get_array().ravel(), s.plot(fit, [1, 2], 10, 4, True).y)


@pytest.mark.parametrize(("chosen", "message"), [(0, "from 1"), ("price", "Price"), ([1, 2, 3], "return_grid")])
def test_refusals(fit, chosen, message):
    with pytest.raises(s.StatclfError, match=message):
        s.plot(fit, chosen)


def test_the_summary_draws_the_largest_influences_from_the_top(fit, ax):
    table = s.summary(fit, cBars=2, ax=ax)
    assert table["rel.inf"].sum() == pytest.approx(100)
    assert [label.get_text() for label in ax.get_yticklabels()] == table["var"].tolist()[1::-1]


def test_the_best_number_of_trees_is_marked(fit, ax):
    best = r.gbm_perf(fit, ax=ax)
    training, validated, mark = ax.lines
    assert best == fit.cv_error.argmin() + 1 == mark.get_xdata()[0]
    np.testing.assert_allclose([training.get_ydata(), validated.get_ydata()], [fit.train_error, fit.cv_error])
    with pytest.raises(s.StatclfError, match="train_fraction"):
        r.gbm_perf(fit, method="test")


def test_out_of_bag_stops_where_the_improvements_end(fit, capsys):
    best = r.gbm_perf(fit, False, method="OOB")
    assert fit.oobag_improve[:best].sum() > 0.9 * np.cumsum(fit.oobag_improve).max()
    assert "underestimate" in capsys.readouterr().err
