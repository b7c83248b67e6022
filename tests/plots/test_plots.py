"""What every plot promises, and what `plot` draws for each result. tests/r/cases/plots.cases compares with R."""

import inspect
import io
import pickle
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

import statclf as s
from statclf.plots import marks
from statclf.plots.drawers import drawer

matplotlib.use("Agg")

IRIS = s.data("iris")
CARS = s.data("mtcars")
# Mathtext would refuse the first two, and a legend would hide the third.
X = r"$\frac$ x"
Z = r"_z $^$"
LEVELS = ["_a", r"$\b$", "c$"]
ODD = pd.DataFrame({X: IRIS["Petal.Length"], Z: IRIS["Sepal.Width"], "$y^$": np.repeat(LEVELS, 50)})
ODD.index = [rf"$\row$ {i}" for i in range(150)]
TWO = ODD.iloc[50:]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def odd(model, data=ODD, **arguments):
    return model("`$y^$` ~ .", data=data, **arguments)


def linear():
    return s.lm("`_z $^$` ~ .", ODD)


def dots(ax):
    return np.vstack([each.get_offsets() for each in ax.collections if hasattr(each, "get_sizes")])


def legend_texts(owner):
    return [text.get_text() for text in (owner.legends[0] if isinstance(owner, Figure) else owner.get_legend()).texts]


# A function, a maker of its first argument, other arguments, the panels, and a text that must appear as it is.
PLOTS = {
    "lm": (s.plot, linear, {}, 4, r"$\row$ 41"),
    "glm": (s.plot, lambda: odd(s.glm, TWO, family=s.binomial), {"which": 6}, 1, r"$\row$ 106"),
    "lda": (s.plot, lambda: odd(s.lda), {}, 1, "_a"),
    "histograms": (s.plot, lambda: odd(s.lda, TWO), {}, 2, r"$y^$ = $\b$"),
    "glmnet": (s.plot, lambda: s.glmnet(ODD[[X, Z]], IRIS["Petal.Width"]), {"label": True}, 1, Z),
    "cv_glmnet": (s.plot, lambda: odd(s.cv_glmnet, TWO, family="binomial", nlambda=9), {}, 1, "Binomial Deviance"),
    "folds": (s.plot, lambda: s.cross_validate(odd(s.lda), folds=LEVELS * 50), {}, 1, r"$\b$"),
    "comparison": (s.plot, lambda: s.cross_validate({X: odd(s.lda), Z: odd(s.qda)}, 3), {}, 1, X),
    "regsubsets": (s.plot, lambda: s.regsubsets(ODD[[X, Z]], IRIS["Petal.Width"]), {"type": "table"}, 1, X),
    "selection": (s.plot, lambda: s.select_features(linear(), 3), {}, 1, "+ `$y^$`"),
    "roc": (s.plot, lambda: s.roc(TWO["$y^$"], TWO[X]), {"label": Z}, 1, f"{Z}: AUC 0.982"),
    "descent": (s.plot, lambda: odd(s.logistic_gd, TWO), {}, 1, "Mean logistic loss"),
    "mixture": (s.plot, lambda: s.gaussian_mixture(ODD[[X, Z]], 2, starts=2), {}, 1, X),
    "boundary": (s.plot_boundary, lambda: odd(s.knn_model, k=2), {}, 1, "_a"),
    "effect": (s.plot_effect, linear, {"x": X, "by": "$y^$"}, 1, "_a"),
    "pairs": (s.pairs, lambda: ODD, {"by": "$y^$"}, 4, "_a"),
}


@pytest.mark.parametrize(("function", "make", "arguments", "panels", "text"), PLOTS.values(), ids=PLOTS.keys())
def test_what_every_plot_promises(function, make, arguments, panels, text, monkeypatch):
    monkeypatch.setattr(pyplot, "show", lambda: pytest.fail("show() was called"))
    s.set_seed(1)
    x = make()
    settings = matplotlib.rcParams.copy()
    s.set_seed(1)
    own = function(x, **arguments)
    assert s.runif(1)[0] == pytest.approx(0.2655087)
    assert isinstance(own, Axes if panels == 1 else Figure)
    assert len(own.figure.axes) == panels
    own.figure.savefig(io.BytesIO(), dpi=30)
    assert text in [each.get_text() for each in own.figure.findobj(Text)]

    figure = Figure()
    axes = figure.subplots(panels)
    assert function(x, ax=axes, **arguments) is (axes if panels == 1 else figure)
    assert all(each.has_data() for each in figure.axes)
    assert len(pyplot.get_fignums()) == 1
    assert matplotlib.rcParams == settings
    with pytest.raises(s.StatclfError, match="It has 5"):
        function(x, ax=Figure().subplots(5), **arguments)


def test_the_method_is_the_function_and_survives_pickling():
    fit = pickle.loads(pickle.dumps(s.lm("mpg ~ wt", CARS)))
    np.testing.assert_array_equal(dots(fit.plot(1)), dots(s.plot(fit, which=1)))
    np.testing.assert_allclose(dots(fit.plot(1)), np.column_stack([s.fitted(fit), s.residuals(fit)]))


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    fit = s.glm("am ~ wt", s.binomial, CARS)
    for function, x in [(s.plot, fit), (s.plot_boundary, fit), (s.plot_effect, fit), (s.pairs, CARS)]:
        with pytest.raises(s.StatclfError, match=r"statclf\[plots\]"):
            function(x)


def test_the_manual_lists_every_argument():
    table = (Path(__file__).parents[2] / "docs" / "plots.md").read_text("utf-8").partition("| Result of |")[2]
    table = table.partition("\n\n")[0]
    names = {name for draw in drawer.registry.values() for name in list(inspect.signature(draw).parameters)[1:]}
    assert {name for name in names if f"`{name}" not in table} == {"ax", "options"}


def test_a_fit_to_a_dask_frame_is_refused():
    frame = pytest.importorskip("dask.dataframe").from_pandas(CARS.reset_index(drop=True), npartitions=1)
    for fit in s.lda("am ~ wt", frame), s.glm("am ~ wt", s.binomial, frame):
        for function in s.plot, s.plot_boundary, s.plot_effect:
            with pytest.raises(s.StatclfError, match="rows of the fit in memory"):
                function(fit)


def test_long_numbers_on_an_axis_do_not_run_together():
    x, z, noise = np.random.default_rng(1).normal(size=(3, 9_000))
    prices = s.lm("price ~ x + z", {"x": x, "z": z, "price": 5e5 + 1e5 * (x + noise)})
    for figure in s.plot(prices, [1, 4, 5]), s.pairs(s.data("Auto").iloc[:40, :7] * 10):
        figure.draw_without_rendering()
        for ax in figure.axes:
            low, high = ax.get_xlim()
            shown = [text for text in ax.get_xticklabels() if low <= text.get_position()[0] <= high]
            boxes = [text.get_window_extent() for text in shown]
            assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_diagnostics_have_rs_panels_in_rs_order():
    fit = s.lm("mpg ~ wt + hp", CARS)
    titles = ["Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Residuals vs Leverage"]
    assert [ax.get_title() for ax in s.plot(fit).axes] == titles
    assert [ax.get_title() for ax in s.plot(fit, which=[5, 1, 1]).axes] == [titles[0], titles[3]]
    bare = s.plot(fit, 1, id_n=0, add_smooth=False)
    assert not bare.texts
    assert "lowess" not in [line.get_label() for line in bare.lines]
    assert not s.plot(fit, 2, qqline=False).lines


def test_contours_join_rows_of_equal_influence():
    fit = s.lm("mpg ~ wt + hp", CARS)
    row = "Maserati Bora"
    h = s.hatvalues(fit)[row]
    r = s.rstandard(fit)[row]
    cook = s.cooks_distance(fit)[row]
    assert np.interp(h, *s.plot(fit, 5, cook_levels=cook).lines[1].get_data()) == pytest.approx(r, rel=1e-4)
    (line,) = [line for line in s.plot(fit, 6).lines if line.get_label() == "|residual| 1"]
    assert np.interp(h / (1 - h), *line.get_data()) == pytest.approx(cook / r**2)


def test_rows_that_the_fit_must_pass_through():
    with pytest.warns(s.StatclfWarning, match="Ferrari Dino, Maserati Bora has leverage one"):
        figure = s.plot(s.lm("mpg ~ wt + factor(carb)", CARS), range(1, 7))
    assert [len(dots(figure.axes[at])) for at in (0, 1, 2, 4, 5)] == [32, 30, 30, 30, 30]
    assert len(dots(s.plot(s.lm("mpg ~ wt", CARS.iloc[:2]), 1))) == 2


def test_the_names_of_extreme_rows_do_not_overlap():
    ax = s.plot(s.glm("carb ~ wt + hp", s.Gamma("log"), CARS), 1, id_n=8)
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 8


def test_many_rows_are_thinned_but_outliers_and_rare_classes_stay():
    x, y = np.random.default_rng(1).normal(size=(2, 100_000))
    y[[5, 500, 50_000]] = 9, -10, 11
    ax = s.plot(s.lm("y ~ x", {"x": x, "y": y}), 1)
    assert marks.MOST_POINTS < len(dots(ax)) < 25_000
    assert (np.abs(dots(ax)[:, 1]) > 8).sum() == 3
    assert [text.get_text() for text in ax.texts] == [f"{len(dots(ax)):,} of 100,000 rows drawn", "50000", "500", "5"]
    assert ax.collections[0].get_rasterized()
    ax.figure.draw_without_rendering()
    assert 0 < ax.texts[0].get_window_extent().ymin < ax.texts[0].get_window_extent().ymax < ax.bbox.ymin
    assert 77 in marks.thinned(x, y, np.arange(len(x)) == 77)


@pytest.mark.parametrize("count", [2, 7, 10, 60])
def test_groups_differ_in_colour_or_marker(count):
    assert len({marks.style(index, count)[:2] for index in range(count)}) == count
    assert len({marks.style(index, count).color for index in range(count)}) == min(count, 10)


def test_lda_of_a_matrix_a_subset_and_missing_rows():
    x = IRIS.iloc[:, :4].copy()
    x.iloc[3, 0] = np.nan
    fit = s.lda(x, IRIS.Species, subset=np.arange(150) % 3 == 0, na_action="na.exclude")
    ax = s.plot(fit)
    scores = s.predict(fit).x.dropna().to_numpy()
    np.testing.assert_allclose(dots(ax) - dots(ax).mean(axis=0), scores - scores.mean(axis=0), atol=1e-9)
    assert ax.get_legend().get_title().get_text() == "Species"


def test_lda_takes_its_shape_from_dimen():
    fit = s.lda("group ~ .", IRIS.iloc[:, :4].assign(group=np.arange(150) // 30))
    assert [len(s.plot(fit, dimen=dimen).figure.axes) for dimen in (1, 2, 3)] == [5, 1, 9]
    assert legend_texts(s.plot(fit, 1, ax=Figure().subplots())) == list("01234")
    for line in s.plot(fit, 1, type="density").lines:
        x, density = line.get_data()
        assert density.sum() * (x[1] - x[0]) == pytest.approx(1, abs=1e-3)


def test_a_mixtures_densities_and_ellipses():
    s.set_seed(1)
    fit = s.gaussian_mixture(s.data("faithful"), 2, "separate", starts=2)
    total, *parts = s.plot(fit, "waiting").lines
    np.testing.assert_allclose(total.get_ydata(), sum(part.get_ydata() for part in parts))
    for part, prior in zip(parts, fit.prior, strict=True):
        x, density = part.get_data()
        assert np.diff(x) @ density[1:] == pytest.approx(prior, abs=0.01)
    ax = s.plot(fit, ["waiting", "eruptions"])
    for line, (name, radius) in zip(ax.lines, [(k, r) for k in (1, 2) for r in (1.386294, 5.991465)], strict=True):
        gaps = line.get_xydata()[:, ::-1] - fit.means.loc[name].to_numpy()
        np.testing.assert_allclose((gaps @ np.linalg.inv(fit.covariance[name]) * gaps).sum(axis=1), radius, rtol=1e-6)
    wide = s.gaussian_mixture(IRIS.iloc[:, :3].to_numpy(), 2, starts=2)
    panel = s.plot(wide).axes[6]
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("V1", "V3")
    np.testing.assert_allclose(panel.lines[0].get_xydata()[:-1].mean(axis=0), wide.means.iloc[0, [0, 2]])


def test_glmnet_paths_are_named_and_counted():
    fit = s.glmnet("mpg ~ wt + hp + qsec", CARS, lambda_=[9, 3, 1, 0.1, 0])
    ax = s.plot(fit, label=True)
    for line in ax.lines[1:]:
        np.testing.assert_array_equal(line.get_ydata(), fit.beta.loc[line.get_label()])
    assert [text.get_text() for text in ax.texts] == ["wt", "qsec", "hp"]
    assert [text.get_text() for text in ax.child_axes[0].get_xticklabels()] == list(map(str, fit.df[:4]))
    x = np.random.default_rng(0).normal(size=(30, 130))
    ridge = s.plot(s.glmnet(x, x[:, 0], alpha=0, nlambda=5))
    assert (len(ridge.lines[1:]), len(ridge.collections[0].get_segments())) == (100, 30)


def test_a_path_that_stays_at_zero_has_its_lambdas_on_the_axis():
    ax = s.plot(s.glmnet("mpg ~ wt + hp", CARS, lambda_=[100, 50]), sign_lambda=1)
    np.testing.assert_allclose(ax.get_xlim(), np.log([50, 100]), atol=0.05)


def bars(ax):
    return np.array(ax.containers[0].lines[2][0].get_segments())


def test_cv_glmnet_shows_its_measure_and_both_lambdas():
    fit = s.cv_glmnet("mpg ~ .", CARS, nlambda=12, foldid=np.arange(32) % 4)
    ax = s.plot(fit, sign_lambda=1)
    np.testing.assert_allclose(ax.lines[0].get_data(), [np.log(fit.lambda_), fit.cvm])
    np.testing.assert_allclose(bars(ax)[..., 1].T, [fit.cvlo, fit.cvup])
    np.testing.assert_allclose(
        [line.get_xdata()[0] for line in ax.lines[-2:]], np.log([fit.lambda_min, fit.lambda_1se])
    )


@pytest.mark.parametrize("arguments", [{"K": 4}, {"K": 4, "repeats": 3}, {"K": "loo"}, {"K": "loo", "metric": "rmse"}])
def test_each_folds_score_is_drawn(arguments):
    result = s.cross_validate(s.lm("mpg ~ wt", CARS), **arguments)
    ax = s.plot(result)
    np.testing.assert_array_equal(dots(ax)[:, 1], result.scores)
    assert (ax.lines[0].get_ydata()[0], ax.get_ylabel()) == (result.mean, result.metric)


def test_fits_named_by_numbers_make_a_curve():
    fits = {degree: s.lm(f"mpg ~ poly(hp, {degree})", CARS) for degree in (3, 1, 2)}
    result = s.cross_validate(fits, "loo")
    np.testing.assert_array_equal(s.plot(result).lines[0].get_data(), [[1, 2, 3], result.mean.sort_index()])
    ax = s.plot(s.cross_validate({f"degree {name}": fit for name, fit in fits.items()}, "loo"))
    np.testing.assert_allclose(bars(ax)[..., 0].T, [result.mean - result.se, result.mean + result.se])
    assert [text.get_text() for text in ax.get_yticklabels()] == ["degree 3", "degree 1", "degree 2"]


@pytest.mark.parametrize("direction", ["forward", "backward", "exhaustive"])
def test_a_selection_rings_its_choice(direction):
    result = s.select_features(s.lm("mpg ~ wt + hp + drat + gear", CARS), "loo", direction)
    ax = s.plot(result)
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), result.path.score)
    assert ax.lines[-1].get_ydata()[0] == pytest.approx(s.cross_validate(s.update(result.fit), "loo").mean)


@pytest.mark.parametrize(("scale", "field", "best"), [("bic", "bic", min), ("Cp", "cp", min), ("adjr2", "adjr2", max)])
def test_subsets_by_size_and_as_a_table(scale, field, best):
    fit = s.regsubsets("mpg ~ .", data=CARS, nbest=2)
    summary = s.summary(fit)
    ax = s.plot(fit, scale=scale)
    np.testing.assert_array_equal(ax.lines[0].get_data(), [range(1, 9), summary[field][::2]])
    assert ax.lines[-1].get_ydata()[0] == best(summary[field])
    top = s.plot(fit, scale=scale, type="table").collections[0].get_array()[0]
    np.testing.assert_array_equal(~top.mask, summary.which.iloc[list(summary[field]).index(best(summary[field]))])


def test_roc_curves_share_their_axes():
    first = s.roc(CARS.am, CARS.wt)
    second = s.roc(CARS.am, CARS.hp)
    ax = s.plot(second, label="hp", ax=s.plot(first))
    np.testing.assert_array_equal(ax.lines[1].get_data(), [first.specificities, first.sensitivities])
    assert ax.xaxis_inverted()
    assert legend_texts(ax) == [f"AUC {first.auc:.3f}", f"hp: AUC {second.auc:.3f}"]
    assert ax.lines[1].get_linestyle() != ax.lines[2].get_linestyle()
    percent = s.roc(CARS.am, CARS.wt, percent=True)
    legacy = s.plot(percent, legacy_axes=True)
    np.testing.assert_allclose(legacy.lines[1].get_xdata(), 100 * (1 - first.specificities))
    assert legacy.get_xlabel() == "100 − Specificity (%)"
    with pytest.raises(s.StatclfError, match="must agree"):
        s.plot(percent, legacy_axes=True, ax=ax)


def test_an_iterative_fit_plots_its_loss_at_each_step():
    descent = s.logistic_gd("am ~ wt", CARS)
    np.testing.assert_array_equal(s.plot(descent).lines[0].get_data(), [range(descent.iter + 1), descent.loss])
    perceptron = s.perceptron("I(wt > 4.5) ~ wt", CARS)
    np.testing.assert_array_equal(s.plot(perceptron).lines[0].get_ydata(), perceptron.mistakes)


def test_pairs_has_a_row_and_a_column_for_each_variable():
    frame = CARS[["mpg", "wt", "am", "hp"]].assign(wt=CARS.wt.where(CARS.wt < 5), am=CARS.am.where(CARS.hp < 300))
    figure = s.pairs(frame, by="am")
    axes = np.reshape(figure.axes, (3, 3))
    assert [ax.get_xlabel() for ax in axes[2]] == [ax.get_ylabel() for ax in axes[:, 0]] == ["mpg", "wt", "hp"]
    assert legend_texts(figure) == ["0", "1", "NA"]
    np.testing.assert_array_equal(axes[2, 0].collections[1].get_offsets(), frame.loc[frame.am == 1, ["mpg", "hp"]])
    assert len(dots(axes[0, 1])) == 29


def test_pairs_of_a_formula_with_a_factor_and_numeric_groups():
    figure = s.pairs("log(mpg) ~ factor(cyl)", CARS.hp, data=CARS)
    assert legend_texts(figure) == ["≤ 96.5", "96.5 to 123", "123 to 180", "> 180"]
    assert [text.get_text() for text in figure.axes[3].get_xticklabels()] == ["4", "6", "8"]
    x, y = figure.axes[1].collections[3].get_offsets().T
    np.testing.assert_allclose([x.round(), y], [np.full(7, 2), np.log(CARS.mpg[CARS.hp > 180])])


def test_pairs_names_the_columns_of_a_basis_and_its_groups():
    gears = CARS.gear.to_numpy()
    figure = s.pairs("~ poly(hp, 2)", gears, data=CARS)
    assert [ax.get_xlabel() for ax in figure.axes[2:]] == ["poly(hp, 2)1", "poly(hp, 2)2"]
    assert figure.legends[0].get_title().get_text() == "gears"
    assert legend_texts(s.pairs(CARS[["mpg", "wt", "am"]].set_axis([2019, 2020, 2021], axis=1), by=2021)) == ["0", "1"]


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_the_legend_of_pairs_covers_none_of_the_users_panels(layout):
    axes = pyplot.subplots(2, 2, layout=layout)[1]
    figure = s.pairs(CARS[["mpg", "wt", "hp"]], by="hp", ax=axes)
    figure.draw_without_rendering()
    assert not figure.legends[0].get_window_extent().count_overlaps([ax.bbox for ax in axes.flat])


def test_evenly_spread_whole_numbers_make_a_level_histogram():
    figure = s.pairs({"year": np.tile(np.arange(1970, 1983), 40), "age": np.repeat(np.arange(20, 60), 13)})
    for ax in figure.axes[::3]:
        assert np.ptp(ax.patches[0].get_data().values) == 0


FIT = s.lm("mpg ~ wt", CARS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: s.plot(odd(s.qda)), r"qda\(\). Use plot_boundary"),
        (lambda: s.plot(odd(s.lda, CV=True)), "CV=True"),
        (lambda: s.plot(FIT, which=7), "at most 6"),
        (lambda: s.plot(FIT, which=[]), "at least one"),
        (lambda: s.plot(FIT, wich=1), "Did you mean 'which'"),
        (lambda: s.plot(FIT, cook_levels=-1), "positive"),
        (lambda: s.plot(FIT, ax="left"), "matplotlib Axes"),
        (lambda: s.plot(s.lm("mpg ~ wt", CARS.iloc[:2])), "through every row"),
        (lambda: s.plot(odd(s.lda), type="density"), "dimen=1"),
        (lambda: s.plot(s.glmnet("mpg ~ .", CARS, lambda_=1)), "one lambda"),
        (lambda: s.plot(s.glmnet("mpg ~ .", CARS), sign_lambda=2), "-1 or 1"),
        (lambda: s.plot(s.glmnet("mpg ~ .", CARS), type_coef="2norm"), "multinomial"),
        (lambda: s.plot(s.regsubsets("mpg ~ .", data=CARS), scale="aic"), "one of 'bic'"),
        (lambda: s.pairs(CARS[["wt"]]), "from 2 to 20"),
        (lambda: s.pairs(np.ones((3, 21))), "from 2 to 20"),
        (lambda: s.pairs(CARS, by="gears"), "Did you mean 'gear'"),
        (lambda: s.pairs(CARS, by=[1, 2]), "lengths differ"),
        (lambda: s.pairs(CARS.assign(wt=np.nan)), "'wt' has no value"),
        (lambda: s.pairs(CARS.iloc[:0]), "no rows"),
        (lambda: s.pairs(CARS, data=CARS), "goes with a formula"),
    ],
)
def test_bad_input_is_refused_before_a_figure_is_made(call, message):
    with pytest.raises(s.StatclfError, match=message):
        call()
    assert not pyplot.get_fignums()
