"""The later steps of an analysis: counts, ordered classes, margins, robust errors, words, and scoring one record."""

import tempfile
from functools import partial

import numpy as np
import pandas as pd
import scipy
from harness import frame, measure, measure_r, normal_columns, require_close
from peers import logistic_data, printed

from statclf import avg_slopes, binomial, coef, glm, glm_nb, naiveBayes, polr, predict, read_csv, summary, vcovCL
from statclf.base.bag_of_words import BagOfWords

SIZE = 200_000


def counts():
    import statsmodels.api as sm

    rng = np.random.default_rng(1)
    x = normal_columns(rng, SIZE, 10)
    y = rng.negative_binomial(2, 2 / (2 + np.exp(1 + x @ rng.normal(size=10) / 6)))
    data = frame(x, y)
    work = "`glm_nb`, 200,000 × 10"
    ours = measure(lambda: printed(summary(glm_nb("y ~ .", data))).coefficients.Estimate)
    theirs = measure(lambda: sm.NegativeBinomial(y, sm.add_constant(x)).fit(disp=0).params[:-1])
    require_close("estimates", ours.answer, theirs.answer, 1e-4)
    yield work, "statsmodels", 3, ours, theirs
    if theirs := measure_r("run <- function() MASS::glm.nb(y ~ ., d); numbers <- coef", d=data):
        require_close("estimates", ours.answer, theirs.answer, 1e-6)
    yield work, "R `glm.nb`", 3, ours, theirs


def ordered():
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    rng = np.random.default_rng(1)
    x = normal_columns(rng, SIZE, 10)
    y = np.digitize(x @ rng.normal(size=10) / 3 + rng.logistic(size=SIZE), [-1.5, 0, 1.5])
    data = frame(x, pd.Categorical(y, ordered=True))
    work = "`polr`, 200,000 × 10, four classes"
    ours = measure(lambda: printed(summary(polr("y ~ .", data))).coefficients.iloc[:10, 0])
    theirs = measure(lambda: OrderedModel(y, x, distr="logit").fit(method="bfgs", disp=0).params[:10])
    require_close("estimates", ours.answer, theirs.answer, 1e-3)
    yield work, "statsmodels", 3, ours, theirs
    script = "d$y <- factor(d$y); run <- function() MASS::polr(y ~ ., d, Hess = TRUE); numbers <- coef"
    if theirs := measure_r(script, d=frame(x, y)):
        require_close("estimates", ours.answer, theirs.answer, 1e-3)
    yield work, "R `polr`", 3, ours, theirs


def after_the_fit():
    data = frame(*logistic_data(SIZE, 20))
    clusters = np.arange(SIZE) % 5_000
    fit = measure(partial(glm, "y ~ .", binomial, data))
    yield "`avg_slopes`, logistic, 200,000 × 20", "our fit", 1 / 3, measure(partial(avg_slopes, fit.answer)), fit
    yield "`vcovCL` of the same, 5,000 clusters", "our fit", 1, measure(partial(vcovCL, fit.answer, clusters)), fit


def words():
    from sklearn.naive_bayes import MultinomialNB

    rng = np.random.default_rng(1)
    texts = 100_000
    size = 50_000
    length = 80
    cells = np.repeat(np.arange(texts), length), (size * rng.random(texts * length) ** 3).astype(int)
    x = scipy.sparse.csr_array((np.ones(texts * length, int), cells), (texts, size))
    y = rng.integers(2, size=texts)
    bag = BagOfWords(x, pd.Index([f"w{place}" for place in range(size)]), pd.RangeIndex(texts), False)
    ours = measure(lambda: predict(naiveBayes(bag, y, laplace=1), bag, type="prob"))
    theirs = measure(lambda: MultinomialNB().fit(x, y).predict_proba(x))
    require_close("probabilities", ours.answer, theirs.answer, 1e-9)
    yield "`naiveBayes` and its predictions, 100,000 texts × 50,000 words", "scikit-learn", 0.5, ours, theirs


def one_record():
    from sklearn.linear_model import LogisticRegression

    x, y = logistic_data(5_000, 6)
    data = frame(x, y).assign(region=np.array(["east", "north", "south", "west"])[np.arange(len(y)) % 4])
    fit = glm("y ~ .", binomial, data)
    record = data.iloc[1].to_dict()
    columns = fit.model_matrix().to_numpy()[:, 1:]
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(columns, y)
    require_close("estimates", coef(fit), np.append(peer.intercept_, peer.coef_), 1e-5)
    ours = measure(partial(predict, fit, record, type="prob"))
    theirs = measure(partial(peer.predict_proba, columns[1:2]))
    require_close("probabilities", ours.answer, theirs.answer, 1e-5)
    yield "One record from a dict: six numbers and a factor", "scikit-learn, on a ready array", 0.5, ours, theirs


def files():
    for rows, columns in (200_000, 12), (200, 5_000):
        rng = np.random.default_rng(1)
        table = pd.DataFrame(normal_columns(rng, rows, columns - 2).round(4)).add_prefix("x")
        table = table.mask(rng.random(table.shape) < 0.01).assign(
            n=np.arange(rows), g=rng.choice(["low", "high"], rows)
        )
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := f"{folder}/table.csv", index=False, na_rep="NA")
            ours = measure(partial(read_csv, path))
            theirs = measure(partial(pd.read_csv, path))
        require_close("values", *(each.answer.drop(columns="g").fillna(0) for each in (ours, theirs)), 1e-15)
        yield f"`read_csv`, {rows:,} × {columns:,}", "pandas", 1 / 3, ours, theirs


ROWS = {
    "read_csv": files,
    "glm_nb": counts,
    "polr": ordered,
    "margins": after_the_fit,
    "words": words,
    "record": one_record,
}
