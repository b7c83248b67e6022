"""The folds of `cv_glmnet` where rows come in groups, and the folds of whatever refits it."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, cross_validate, cv_glmnet, lm, optimism, set_seed, update

ONCE = pd.DataFrame(np.random.default_rng(1).normal(size=(12, 3)), columns=["y", "a", "b"])
D = ONCE.loc[np.tile(np.arange(12), 3)].reset_index(names="subject")


def lasso(data=D, **options):
    set_seed(1)
    return cv_glmnet("y ~ a + b", data=data, lambda_=[0.3, 0.01], **options)


def are_whole(folds, groups):
    return (pd.Series(np.asarray(folds)).groupby(np.asarray(groups)).nunique() == 1).all()


def test_groups_follow_the_rows_that_the_fit_drops():
    d = D.assign(a=D.a.mask(D.index == 4))
    used = d[d.subject > 0].dropna()
    for groups in ("subject", d.subject, used.subject):
        fit = lasso(d, subset="subject > 0", groups=groups, nfolds=4)
        assert are_whole(fit.foldid, used.subject) and set(fit.foldid) == {1, 2, 3, 4}
    assert are_whole(cross_validate(fit, K=2).folds, used.subject)


def test_copies_of_a_row_change_no_standard_error():
    once = lasso(ONCE, foldid=np.arange(12) % 3, grouped=False)
    copies = lasso(foldid=D.subject % 3, groups="subject", grouped=False)
    np.testing.assert_allclose([copies.cvm, copies.cvsd], [once.cvm, once.cvsd], rtol=1e-6)


def test_outer_folds_and_resamples_keep_the_same_groups():
    fit = pickle.loads(pickle.dumps(lasso(groups="subject", nfolds=12)))
    assert are_whole(cross_validate({"lm": lm("y ~ a", D), "lasso": fit}, K=2).folds, D.subject)
    assert "of 12 groups" in repr(optimism(update(fit, nfolds=3), R=2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lasso(groups="subject", foldid=np.arange(36) // 12), "foldid puts row 12 in another fold"),
        (lambda: lasso(groups="subject", nfolds=13), "for 12 groups"),
        (lambda: lasso(groups=D.subject % 2), "at least 3 groups"),
        (lambda: lasso(groups=D.subject.mask(D.index == 5)), "missing value in row 5"),
        (lambda: lasso(groups=D.subject.sort_values()), "different orders"),
        (lambda: cv_glmnet(D[["a", "b"]], D.y, groups="a"), "Give a vector"),
    ],
)
def test_groups_that_cannot_be_used_are_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
