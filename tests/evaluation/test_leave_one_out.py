"""Leave-one-out of a glm, whose refits are made together, against one ordinary refit for each row."""

import warnings

import numpy as np
import pandas as pd
import pytest

import statclf as st
from statclf.evaluation.leave_one_out.glm import GlmShortcut
from statclf.evaluation.refits import Refits
from statclf.numerics.glm import joint_refits

N = 43


def sample():
    rng = np.random.default_rng(3)
    x = rng.normal(size=N)
    z = rng.normal(size=N)
    trials = rng.integers(0, 9, N)
    frame = pd.DataFrame({"x": x, "z": z, "f": np.resize(list("abc"), N), "trials": trials})
    return frame.assign(
        y=np.where(rng.random(N) < st.sigmoid(x), "up", "down"),
        wins=rng.binomial(trials, st.sigmoid(x)),
        count=rng.poisson(np.exp(1 + x / 2)),
        size=rng.gamma(5, np.exp(x / 5)),
    )


DATA = sample()


def outcome(work):
    """The result or error, the warnings, and the stream's next draw."""
    st.set_seed(1)
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = np.asarray(work(), dtype=float)
        except st.StatclfError as error:
            result = str(error)
    assert all(warning.filename == __file__ for warning in caught)
    return result, [str(warning.message) for warning in caught], float(np.ravel(st.runif(1))[0])


@pytest.fixture
def compare(monkeypatch):
    def compared(work):
        """The outcome, which must be that of ordinary refits, and how many of those it took."""
        sizes = []
        refit = Refits.fitted_to
        with monkeypatch.context() as patch:
            patch.setattr(
                Refits, "fitted_to", lambda self, rows: sizes.append(len(self) - len(rows)) or refit(self, rows)
            )
            result, *rest = outcome(work)
        with monkeypatch.context() as patch:
            patch.setattr(GlmShortcut, "of", lambda refits: None)
            expected, *expected_rest = outcome(work)
        assert rest == expected_rest
        assert result == (expected if isinstance(expected, str) else pytest.approx(expected, rel=1e-10))
        return result, rest[0], sum(sizes)

    return compared


@pytest.mark.parametrize(
    ("formula", "family", "arguments"),
    [
        ("y ~ x + f", st.binomial, {}),
        ("y ~ poly(x, 2) + scale(z)", st.binomial("probit"), {}),
        ("y ~ x + I(2 * x) + I(z + 1e6)", st.binomial("cloglog"), {"offset": DATA.z / 9}),
        ("y ~ x", st.binomial, {"epsilon": 1e-2, "subset": "z > -1"}),
        ("y ~ 0 + x", st.quasibinomial, {"weights": "trials + 1"}),
        ("count ~ x * f + offset(z / 9)", st.poisson, {}),
        ("size ~ x", st.Gamma("log"), {}),
    ],
)
def test_joint_refits_have_the_digits_of_ordinary_ones(compare, formula, family, arguments):
    fit = st.glm(formula, family, DATA, **arguments)
    assert compare(lambda: st.cv_glm(DATA, fit).delta)[2] == 0


def test_wide_models_need_no_table_of_products(compare, monkeypatch):
    monkeypatch.setattr(joint_refits, "_MOST_PAIR_CELLS", 0)
    monkeypatch.setattr(joint_refits, "_BATCH_CELLS", 1)
    assert compare(lambda: st.cv_glm(DATA, st.glm("y ~ x + z", st.binomial, DATA)).delta)[2] == 0


def test_a_cost_sees_the_folds_in_order_and_may_change_its_arguments(compare):
    def cost(y, predicted):
        value = np.mean(abs(y - predicted) * (1 + y.index)) * np.ravel(st.runif(1))[0]
        y.iloc[0] = predicted.iloc[0] = 9
        return value

    fit = st.glm("cbind(wins, trials - wins) ~ x", st.binomial, DATA)
    assert compare(lambda: st.cv_glm(DATA, fit, cost).delta)[2] == (DATA.trials == 0).sum() > 0


@pytest.mark.parametrize("metric", ["error", "log_loss", "auc"])
def test_cross_validate_shares_the_joint_refits(compare, metric):
    frame = DATA.assign(y=pd.Categorical(DATA.y, ["none", "up", "down"]))
    fit = st.glm("y ~ x + f", st.binomial, frame, weights="trials")
    assert compare(lambda: st.cross_validate(fit, "loo", metric).scores)[2] == 0


def test_a_separated_fold_still_warns(compare):
    frame = DATA.assign(y=(DATA.x > 0) != (DATA.x == DATA.x.max()))
    _, messages, refits = compare(lambda: st.cv_glm(frame, st.glm("y ~ x", st.binomial, frame)).delta)
    assert "Separation" in messages[0] and refits == 1


def test_a_level_left_with_one_outcome_still_warns(compare):
    frame = DATA.assign(y=np.where(DATA.f == "a", DATA.index == 3, DATA.y == "up"))
    _, messages, refits = compare(lambda: st.cv_glm(frame, st.glm("y ~ x + f", st.binomial, frame)).delta)
    assert "Separation" in messages[0] and refits == 1


@pytest.mark.parametrize("formula", ["size ~ g", "size ~ g:x"])
def test_a_lost_level_is_left_out_and_named(compare, formula):
    frame = DATA.assign(g=DATA.f.where(DATA.index > 0, "d"), x=DATA.x * (DATA.index > 0))
    fit = st.glm(formula, st.Gamma("log"), frame)
    assert "Row 0 cannot be predicted" in " ".join(compare(lambda: st.cv_glm(frame, fit).delta)[1])


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        ("y ~ bs(x, 4)", {}),
        ("y ~ I(x > median(x))", {}),
        ("y ~ x", {"maxit": 2}),
        ("y ~ x", {"start": [0, 1]}),
        ("y ~ x", {"method": "firth"}),
        ("I(z > 0) ~ x", {"weights": "size"}),
    ],
)
def test_other_fits_are_refitted_in_every_fold(compare, formula, arguments):
    with warnings.catch_warnings(action="ignore"):
        fit = st.glm(formula, st.binomial, DATA, **arguments)
    assert compare(lambda: st.cv_glm(DATA, fit).delta)[2] == N


def test_a_probability_of_one_half_is_left_to_an_ordinary_refit(compare):
    frame = pd.DataFrame({"y": [0] * 6 + [1] * 7})
    fit = st.glm("y ~ 1", st.binomial, frame)
    assert compare(lambda: st.cross_validate(fit, "loo").scores)[2] == 7
