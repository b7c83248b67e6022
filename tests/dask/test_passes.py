"""Reading sets the time of a fit to partitions, so the number of passes is its cost."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s

dd = pytest.importorskip("dask.dataframe")

draw = np.random.default_rng(1)
D = pd.DataFrame(draw.normal(size=(900, 3)) + [0, 50, 0], columns=["a", "b", "c"]).assign(
    g=draw.choice(["u", "v"], 900)
)
D = D.assign(
    y=D.a + draw.normal(size=900),
    won=1 * (D.a + draw.logistic(size=900) > 0),
    count=draw.poisson(np.exp(D.a / 2)),
    size=draw.gamma(3, np.exp(D.a / 3)),
    kind=np.digitize(D.a + draw.logistic(size=900), [-1, 1]),
)
D = D.assign(word=np.array(["no", "yes"])[D.won], parted=1 * (D.a > D.c), partly=D.won * (D.g == "u"))


READS = []


def read(partition):
    READS.append(1)
    return partition


DATA = dd.from_pandas(D, npartitions=3)
DATA = DATA.map_partitions(read, meta=DATA.head(0))


def passes():
    """Since it was last asked."""
    count = len(READS) / 3
    READS.clear()
    return count


@pytest.fixture(autouse=True)
def fresh_count():
    READS.clear()


def test_lm_and_its_summary():
    found = s.summary(s.lm("y ~ a + b + c + g", DATA))
    repr(found)
    assert passes() == 3
    assert found.r_squared == pytest.approx(s.summary(s.lm("y ~ a + b + c + g", D)).r_squared)


@pytest.mark.parametrize(
    ("response", "family"),
    [
        ("won", s.binomial()),
        ("word", s.binomial("probit")),
        ("count", s.poisson()),
        ("count", s.quasipoisson()),
        ("size", s.Gamma("log")),
        ("y", s.gaussian()),
    ],
)
def test_glm_its_summary_and_its_intervals(response, family):
    formula = f"{response} ~ a + b + c + g"
    fit = s.glm(formula, family, DATA)
    plain = s.glm(formula, family, D)
    repr(s.summary(fit))
    assert 0 < passes() <= fit.iter + 3
    limits = s.confint(fit)
    assert passes() <= 15
    assert_allclose(limits, s.confint(plain), rtol=1e-7)
    assert_allclose([fit.null_deviance, fit.aic], [plain.null_deviance, plain.aic])


@pytest.mark.parametrize("response", ["kind", "word"])
def test_multinom_and_its_summary(response):
    fit = s.multinom(f"{response} ~ a + b + g", DATA)
    repr(s.summary(fit))
    assert 0 < passes() <= fit.iter + 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("response", ["parted", "partly"])
def test_a_separated_glm_takes_few_extra_passes(response):
    fit = s.glm(f"{response} ~ a + b + c + g", s.binomial, DATA)
    repr(s.summary(fit))
    assert 0 < passes() <= fit.iter + 6
    assert fit.separation == s.glm(f"{response} ~ a + b + c + g", s.binomial, D).separation != []


def test_scores_take_a_lazy_prediction_in_one_pass():
    fit = s.glm("word ~ a", s.binomial, D)
    for score, type in [
        (lambda p, y: s.table(p, y).counts, "class"),
        (lambda p, y: s.accuracy(p, truth=y), "class"),
        (lambda p, y: s.precision(p, truth=y), "class"),
        (lambda p, y: s.recall(p, truth=y, positive="no"), "class"),
        (lambda p, y: s.f1(p, truth=y), "class"),
        (lambda p, y: s.confusionMatrix(p, y).overall, "class"),
        (lambda p, y: s.brier(p, truth=y), "response"),
        (lambda p, y: s.brier(p, truth=y, positive="no"), "prob"),
    ]:
        found = score(s.predict(fit, DATA, type=type), DATA.word)
        assert passes() == 1
        assert_allclose(found, score(s.predict(fit, D, type=type), D.word))


def test_columns_that_cannot_be_shown_to_pair_are_refused():
    data = DATA
    fit = s.glm("word ~ a", s.binomial, D)
    predicted = s.predict(fit, data, type="class")
    others = [
        data.sort_values("a").word,
        data.shuffle("g").word,
        data[data.a > 0].word,
        dd.from_pandas(D[::-1].reset_index(), npartitions=3).word,
        D.word,
    ]
    for truth in others:
        with pytest.raises(s.StatclfError, match="pair"):
            s.accuracy(predicted, truth=truth)


def test_a_table_of_a_lazy_frame():
    assert repr(s.table(DATA[["g", "word"]])) == repr(s.table(D[["g", "word"]]))
    assert passes() == 1
