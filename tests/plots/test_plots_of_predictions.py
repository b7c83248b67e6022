"""`plot_boundary` and `plot_effect` draw what `predict` gives, over the rows of the fit."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from scipy import sparse, special, stats

import statclf as s

pytestmark = pytest.mark.filterwarnings("ignore::statclf.errors.ConvergenceWarning")


def make_data():
    random = np.random.default_rng(0)
    x, z, noise = random.normal(size=(3, 200))
    d = pd.DataFrame({"x": x, "z": np.exp(z / 2), "w": np.arange(200) % 3, "flag": z > 0.3, "amount": x + z + noise})
    d["f"] = pd.Categorical(random.choice(["lo", "mid", "hi"], 200, p=[0.2, 0.5, 0.3]), ["lo", "mid", "hi", "unused"])
    d["y"] = np.where(d.amount > 0, "yes", "no")
    d["three"] = np.digitize(d.amount, [-0.7, 0.7])
    return d.assign(count=random.poisson(d.z * np.exp(1 + x / 3)))


D = make_data()
XZ = D[["x", "z"]]


def boundary(*args, **kwargs):
    return s.plot_boundary(*args, **kwargs, ax=Figure().subplots())


def effect(*args, **kwargs):
    return s.plot_effect(*args, **kwargs, ax=Figure().subplots())


def regions(ax, every=37):
    """Some cells' centres, and the labels of their classes."""
    mesh = ax.collections[0]
    corners = mesh.get_coordinates()
    x, y = np.asarray((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2)[::every].T
    return x, y, np.array(keys(ax))[mesh.get_array().ravel()[::every]]


def keys(ax):
    return [text.get_text() for text in ax.get_legend().texts]


def dots(ax):
    return [np.asarray(each.get_offsets()) for each in ax.collections if isinstance(each, PathCollection)]


def band(ax, curve=0):
    outline = [each for each in ax.collections if not isinstance(each, PathCollection)][curve].get_paths()[0].vertices
    return pd.Series(outline[:, 1]).groupby(outline[:, 0]).agg(["min", "max"]).to_numpy()


def class_field(fit, new):
    return s.predict(fit, new).class_


def sign(fit, new):
    return np.where(s.predict(fit, new) > 0, "yes", "no")


def class_type(fit, new, **options):
    return s.predict(fit, new, type="class", **options)


BINOMIAL = {"family": "binomial"}
CLASSIFIERS = {
    "glm": (lambda: s.glm("y ~ poly(x, 2) + log(z)", s.binomial, D), sign, "y"),
    "lda": (lambda: s.lda("three ~ x * z", D), class_field, "three"),
    "lda of a matrix": (lambda: s.lda(XZ, D.y), class_field, "y"),
    "qda of a matrix": (lambda: s.qda(XZ, D.three), class_field, "three"),
    "naiveBayes": (lambda: s.naiveBayes("three ~ x + z", D), s.predict, "three"),
    "naiveBayes of a matrix": (lambda: s.naiveBayes(XZ, D.y), s.predict, "y"),
    "multinom": (lambda: s.multinom("three ~ bs(x, df = 4) + z", D, decay=0.1), s.predict, "three"),
    "knn_model": (lambda: s.knn_model("y ~ x + scale(z)", D, k=5), s.predict, "y"),
    "logistic_gd": (lambda: s.logistic_gd("y ~ x + z", D), sign, "y"),
    "perceptron": (lambda: s.perceptron("y ~ x + z", D, maxit=5), s.predict, "y"),
    "glmnet": (lambda: s.glmnet("y ~ x + z", D, lambda_=0.02, **BINOMIAL), class_type, "y"),
    "sparse glmnet": (lambda: s.glmnet(sparse.csr_array(XZ), D.y, lambda_=0.02, **BINOMIAL), class_type, "y"),
    "cv_glmnet": (lambda: s.cv_glmnet(XZ, D.three, family="multinomial", nlambda=9, nfolds=3), class_type, "three"),
    "step": (lambda: s.step(s.glm("y ~ x + z + w", s.binomial, D), trace=0, k=6), sign, "y"),
    "selection": (lambda: s.select_features(s.lda("y ~ x + z", D), 4), lambda r, d: class_field(r.fit, d), "y"),
}


@pytest.mark.parametrize(("make", "predict", "response"), CLASSIFIERS.values(), ids=CLASSIFIERS.keys())
def test_regions_are_the_predictions(make, predict, response):
    s.set_seed(1)
    fit = make()
    ax = boundary(fit)
    x, z, classes = regions(ax)
    np.testing.assert_array_equal(classes, np.asarray(predict(fit, pd.DataFrame({"x": x, "z": z}))).astype(str))
    assert len(set(classes)) > 1
    assert ax.get_legend().get_title().get_text() == response
    for label, drawn in zip(keys(ax), dots(ax), strict=True):
        np.testing.assert_array_equal(drawn, XZ[D[response].astype(str) == label])


def test_a_mixtures_regions_are_its_predicted_classes():
    fit = s.gaussian_mixture(XZ, 2, starts=2)
    x, z, classes = regions(boundary(fit))
    np.testing.assert_array_equal(classes, class_field(fit, np.column_stack([x, z])).astype(str))


def test_the_line_lies_at_the_threshold():
    fit = s.glm("y ~ x + z", s.binomial, D)
    ax = boundary(fit, threshold=0.2)
    assert ax.get_title() == "Threshold = 0.2"
    x, z = ax.collections[1].get_paths()[0].vertices.T
    np.testing.assert_allclose(s.predict(fit, {"x": x, "z": z}, "response"), 0.2, atol=1e-6)


def test_other_variables_are_held_at_typical_or_given_values():
    d = D.assign(x=D.x.mask(D.index < 5))
    fit = s.glm("y ~ x + z + f + flag + count", s.binomial, d, weights="w", subset="z < 2", na_action="na.exclude")
    used = d[d.x.notna() & (d.w > 0) & (d.z < 2)]
    typical = {"f": "mid", "flag": False, "count": used["count"].median()}
    for at in ({}, {"f": "hi", "flag": True, "count": 9}):
        ax = boundary(fit, "z", "x", at=at)
        z, x, classes = regions(ax)
        np.testing.assert_array_equal(classes, sign(fit, {"x": x, "z": z} | typical | at))
    assert ax.get_title() == "At f = hi, flag = TRUE, count = 9"
    np.testing.assert_array_equal(dots(ax)[1], used.loc[used.y == "yes", ["z", "x"]])


def test_factors_on_the_axes():
    fit = s.glm("y ~ f * factor(w) + x", s.binomial, D.assign(w=D.w * 10))
    ax = boundary(fit, "f", "w")
    assert [text.get_text() for text in ax.get_xticklabels()] == ["lo", "mid", "hi"]
    assert [text.get_text() for text in ax.get_yticklabels()] == ["0", "10", "20"]
    f, w, classes = regions(ax)
    new = {"f": np.array(["lo", "mid", "hi"])[f.round().astype(int)], "w": w.round() * 10, "x": D.x.median()}
    np.testing.assert_array_equal(classes, sign(fit, new))


def test_one_variable_has_a_strip_for_each_class():
    fit = s.lda("three ~ x", D)
    ax = boundary(fit)
    x, _, classes = regions(ax)
    np.testing.assert_array_equal(classes, class_field(fit, {"x": x}).astype(str))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "three")
    assert [set(each[:, 1].round()) for each in dots(ax)] == [{0}, {1}, {2}]


def test_counts_of_each_class_are_drawn_as_the_commoner():
    d = D.assign(a=D["count"], b=3)
    for fit, first in [
        (s.glm("cbind(b, a) ~ x + z", s.binomial, d), "a"),
        (s.multinom("cbind(a, b) ~ x + z", d), "a"),
    ]:
        ax = boundary(fit)
        assert keys(ax)[0] == first
        np.testing.assert_array_equal(dots(ax)[0], XZ[d.a >= 3])


@pytest.mark.parametrize(
    ("response", "name", "classes"),
    [
        ("cbind(w, 2 - w)", "P(w)", ["2 - w", "w"]),
        ("cbind(hit = w, miss = 2 - w)", "P(hit)", ["miss", "hit"]),
        ("w / 2", "w/2", ["failure", "success"]),
        ("factor(w > 0)", "P(factor(w > 0) = TRUE)", ["FALSE", "TRUE"]),
        ("flag", "P(flag = TRUE)", ["FALSE", "TRUE"]),
    ],
)
def test_a_binomial_response_has_the_users_names(response, name, classes):
    fit = s.glm(f"{response} ~ x", s.quasibinomial, D)
    assert (effect(fit).get_ylabel(), keys(boundary(fit))) == (name, classes)


def test_a_factor_of_an_expression_is_drawn_at_its_levels():
    fit = s.lm("amount ~ factor(w + 1) + factor(round(z))", D)
    centres = effect(fit, "w").containers[0].lines[0].get_ydata().astype(float)
    np.testing.assert_allclose(centres, s.predict(fit, {"w": [0, 1, 2], "z": D.z.median()}))
    assert len(effect(fit, "z").lines[0].get_xdata()) == 200


def test_aliased_columns_give_one_warning_about_the_plot():
    fit = s.glm("y ~ x + twice + f", s.binomial, D.assign(twice=2 * D.x))
    for draw in boundary, effect:
        with pytest.warns(s.RankWarning, match="part of the plot is not estimable.* a coefficient for twice") as said:
            draw(fit, "x", "f")
        assert [warning.filename for warning in said] == [__file__]


def test_each_groups_outcomes_have_lines_of_their_own():
    first, second = dots(effect(s.glm("y ~ x + flag", s.binomial, D), "x", by="flag"))
    np.testing.assert_array_equal(first[:, 1], D.y[~D.flag] == "yes")
    np.testing.assert_allclose(second[:, 1], np.where(D.y[D.flag] == "yes", 1.025, -0.025))


def test_a_class_without_rows_is_left_out():
    with pytest.warns(s.StatclfWarning, match="empty"):
        fit = s.naiveBayes("f ~ x + z", D.assign(x=D.x.mask(D.index < 5)))
    ax = boundary(fit)
    assert keys(ax) == ["lo", "mid", "hi"]
    assert sum(map(len, dots(ax))) == 195


def test_many_classes_are_named_in_their_regions():
    ax = boundary(s.lda("class ~ x + z", D.assign(**{"class": pd.qcut(D.x, 9, labels=list("abcdefghi"))})))
    assert keys(ax) == list("abcdefghi")
    named = sorted(ax.texts, key=lambda text: text.get_position()[0])
    assert [text.get_text() for text in named] == sorted(text.get_text() for text in named)
    assert len(named) > 2


def test_curves_and_bands_by_a_factor():
    fit = s.lm("log(z) ~ poly(x, 2) * f + amount", D)
    ax = effect(fit, "x", by="f")
    assert (ax.get_xlabel(), ax.get_ylabel(), keys(ax)) == ("x", "log(z)", ["lo", "mid", "hi"])
    for at, (line, level) in enumerate(zip(ax.lines, keys(ax), strict=True)):
        new = {"x": line.get_xdata(), "f": level, "amount": D.amount.median()}
        expected = s.predict(fit, new, interval="confidence")
        np.testing.assert_allclose(np.column_stack([line.get_ydata(), band(ax, at)]), expected)
        np.testing.assert_allclose(dots(ax)[at], np.column_stack([D.x, np.log(D.z)])[D.f == level])
    np.testing.assert_allclose(band(effect(s.glm("log(z) ~ poly(x, 2) * f + amount", data=D), "x", "f")), band(ax))


def test_a_numeric_by_is_shown_at_its_values_or_percentiles():
    fit = s.lm("amount ~ x * z + w", D)
    assert keys(effect(fit, "x", by="w")) == ["0", "1", "2"]
    for line, z in zip(effect(fit, "x", by="z").lines, D.z.quantile([0.1, 0.5, 0.9]), strict=True):
        np.testing.assert_allclose(line.get_ydata(), s.predict(fit, {"x": line.get_xdata(), "z": z, "w": 1}))
        assert float(line.get_label()) == pytest.approx(z, rel=1e-3)


def test_a_factor_gets_intervals():
    fit = s.glm("y ~ f", s.binomial, D)
    centres, _, (bars,) = effect(fit, level=0.9).containers[0].lines
    link = s.predict(fit, {"f": ["lo", "mid", "hi"]}, se_fit=True)
    np.testing.assert_allclose(centres.get_ydata().astype(float), special.expit(link.fit))
    ends = np.transpose([link.fit + z * link.se_fit for z in stats.norm.interval(0.9)])
    np.testing.assert_allclose(np.array(bars.get_segments())[..., 1], special.expit(ends))


def test_every_kind_of_offset_is_held_at_its_median():
    d = D.iloc[:199]
    expected = effect(s.glm("count ~ x + offset(log(z))", s.poisson, d)).lines[0].get_ydata()
    fit = s.glm("count ~ x", s.poisson, d, offset="log(z)")
    offset = np.log(d.z)
    np.testing.assert_allclose(
        expected, s.predict(fit, {"x": np.linspace(d.x.min(), d.x.max(), 200), "z": d.z.median()}, "response")
    )
    lasso = partial(s.glmnet, family="poisson", offset=offset, lambda_=0)
    for other in (fit, s.update(fit, offset=offset), lasso("count ~ x", d), lasso(d[["x"]], d["count"])):
        np.testing.assert_allclose(effect(other).lines[0].get_ydata(), expected, rtol=1e-6)


def test_a_band_that_reaches_infinity_stays_above_its_curve():
    d = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 0.3, 4, 0.8, 1, 30]}
    ax = effect(s.glm("y ~ x", s.Gamma, d))
    low, high = band(ax).T
    assert (low > 0).all()
    assert (high > ax.lines[0].get_ydata()).all()
    assert high.max() > 1e50
    assert -5 < ax.get_ylim()[0] < 0.3 < 30 < ax.get_ylim()[1] < 100


def test_multinomial_bands_by_the_delta_method():
    np.testing.assert_allclose(band(effect(s.multinom("y ~ x", D))), band(effect(s.glm("y ~ x", s.binomial, D))), 1e-4)
    fit = s.multinom("three ~ x", D)
    ax = effect(fit)
    beta = s.coef(fit).to_numpy().ravel()

    def logits(beta):
        return special.logit(special.softmax([0, *beta.reshape(2, 2) @ [1, D.x.min()]]))

    slopes = np.array([(logits(beta + step) - logits(beta - step)) / 2e-6 for step in 1e-6 * np.eye(4)])
    errors = np.sqrt(np.diag(slopes.T @ s.vcov(fit).to_numpy() @ slopes))
    expected = special.expit(logits(beta)[:, None] + np.outer(errors, stats.norm.interval(0.95)))
    np.testing.assert_allclose([band(ax, k)[0] for k in range(3)], expected, rtol=1e-5)


def test_models_without_standard_errors_get_the_curve_alone():
    fit = s.lda("three ~ x + flag", D)
    ax = effect(fit, "x", by="flag", points=False)
    assert keys(ax) == [f"{k}, {flag}" for flag in ("FALSE", "TRUE") for k in range(3)]
    x, y = ax.lines[4].get_data()
    np.testing.assert_allclose(y, s.predict(fit, {"x": x, "flag": True}).posterior[1])
    assert (len(ax.collections), ax.get_title()) == (0, "")
    for fit, options in [(s.knn_model("amount ~ x", D), {}), (s.glmnet("amount ~ x", D), {"s": 0.3})]:
        x, y = effect(fit, **options).lines[0].get_data()
        np.testing.assert_allclose(y, s.predict(fit, {"x": x}, **options))


WIDE = s.glm("y ~ x + z + f", s.binomial, D)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: boundary(WIDE), r'3 variables. Name two for the axes, as in plot_boundary\(fit, "x", "z"\)'),
        (lambda: boundary(s.glm("y ~ 1", s.binomial, D)), "no predictors"),
        (lambda: boundary(WIDE, "x", "x"), "two different"),
        (lambda: boundary(WIDE, ["x", "z"]), "name of one variable"),
        (lambda: boundary(WIDE, "X", "z"), "Did you mean 'x'"),
        (lambda: boundary(WIDE, "x", "z", at={"f": "unused"}), "no level 'unused'"),
        (lambda: boundary(WIDE, "x", "f", at={"z": "high"}), "one finite number"),
        (lambda: boundary(WIDE, "x", "z", at={"x": 1}), "varies in the plot"),
        (lambda: boundary(WIDE, "x", "z", at=1), "must be a dict"),
        (lambda: boundary(WIDE, "x", "z", threshold=1), "between 0 and 1"),
        (lambda: boundary(WIDE, "x", "z", s=1), "does not apply"),
        (lambda: boundary(s.lda("three ~ x", D), threshold=0.2), "two classes"),
        (lambda: boundary(s.lm("amount ~ x", D)), "needs a classifier"),
        (lambda: boundary(s.lda("y ~ x", D, CV=True)), "without CV=True"),
        (lambda: boundary(s.glmnet(XZ, D.y, **BINOMIAL)), "Choose a lambda with s="),
        (lambda: boundary(D), "takes a fitted model"),
        (lambda: effect(WIDE), "Its variables are x, z, f"),
        (lambda: effect(WIDE, "x", by="x"), "two different"),
        (lambda: effect(WIDE, "x", by="flag"), "no variable 'flag'"),
        (lambda: effect(WIDE, "x", level=95), "between 0 and 1"),
        (lambda: effect(s.perceptron("y ~ x", D, maxit=1)), "no probability"),
        (lambda: effect(s.regsubsets("amount ~ x + z", data=D)), "many models"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(s.StatclfError, match=message):
        call()
