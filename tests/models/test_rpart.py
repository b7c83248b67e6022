"""What `rpart` does beyond R's recorded output: where R is wrong, as a fit like any other, and with bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf.errors import StatclfError
from statclf.models.trees import rpart_validation
from statclf.r import printcp, prune, rpart, rpart_control

FOLDS = np.arange(60) % 3 + 1
LOSS = [[0, 1], [4, 0]]


@pytest.fixture
def d():
    random = np.random.default_rng(0)
    x, z, noise = random.normal(size=(3, 60))
    y = x + (z > 0) + noise
    return pd.DataFrame(
        {"x": x, "z": z, "y": y, "group": np.where(y > 0.5, "yes", "no"), "f": random.choice(list("abc"), 60)}
    )


def held_out(fit, d):
    """Each row's prediction by a tree that is grown without its fold."""
    type = "class" if fit.method == "class" else "vector"
    parts = [fit.update(data=d[fold != FOLDS], xval=0).predict(d[fold == FOLDS], type) for fold in (1, 2, 3)]
    return pd.concat(parts).sort_index()


def test_a_tree_with_no_splits_is_cross_validated_too(d):
    fit = rpart("y ~ x", d, cp=0.9, xval=FOLDS)
    assert fit.cptable["xerror"].item() == pytest.approx(
        ((d.y - held_out(fit, d)) ** 2).sum() / fit.frame["dev"].item()
    )
    assert fit.update(like_r=True).cptable["xerror"].item() == 0


def test_xerror_reads_the_losses_as_the_tree_does(d):
    fit = rpart("group ~ x", d, parms={"loss": LOSS}, xval=FOLDS)
    assert fit.cptable["xerror"].iloc[0] == pytest.approx(1)


def test_xerror_counts_the_rows_that_stop_above_a_leaf(d):
    d.loc[::7, "x"] = np.nan
    fit = rpart("y ~ x", d, na_action="na.pass", usesurrogate=0, maxdepth=1, xval=FOLDS)
    errors = (d.y - held_out(fit, d)) ** 2
    assert fit.cptable["xerror"].iloc[1] == pytest.approx(errors.sum() / fit.frame["dev"].iloc[0])


def test_cross_validation_predicts_the_class_of_least_loss(d):
    fit = rpart("group ~ x", d, parms={"loss": LOSS}, minsplit=30)
    expected = held_out(fit, d)
    assert (expected != held_out(fit.update(parms=None), d)).any()
    assert s.cross_validate(fit, folds=FOLDS).mean == pytest.approx((expected != d.group).mean())
    assert s.tune(fit, cp=[0.01], folds=FOLDS).results["mean"].item() == pytest.approx((expected != d.group).mean())


def test_the_scale_of_the_weights_changes_no_split(d):
    # R's running totals of fractional weights can fall just below zero, and it then passes over the best split.
    weights = np.random.default_rng(1).integers(1, 30, 60)
    whole, tenths = (rpart("group ~ x", d, w, parms={"split": "information"}) for w in (weights, weights / 10))
    assert whole.splits["index"].tolist() == tenths.splits["index"].tolist()


def test_a_leaf_may_have_one_row(d):
    assert rpart("y ~ x", d.head(8), minsplit=1, cp=0).residuals().tolist() == [0] * 8


def test_residuals_of_counts(d):
    fit = rpart("ceiling(exp(y)) ~ x", d, method="poisson")
    leaves = fit.frame.query("var == '<leaf>'")
    assert (fit.residuals("deviance") ** 2).sum() == pytest.approx(leaves["dev"].sum())
    assert fit.residuals("pearson").to_numpy() == pytest.approx(fit.residuals() / np.sqrt(fit.fitted()))


def test_one_tree_serves_every_cp_and_a_refit_of_a_pruned_tree_is_pruned(d, monkeypatch):
    monkeypatch.delattr(rpart_validation.Validation, "errors")  # No fold may run rpart's own cross-validation.
    fit = rpart("y ~ x + z", d, control=rpart_control(minsplit=10), like_r=True)
    means = s.tune(fit, cp=[0.2, 0.05], folds=FOLDS).results["mean"]
    assert means.tolist() == pytest.approx([s.cross_validate(prune(fit, cp), folds=FOLDS).mean for cp in (0.2, 0.05)])
    assert means.nunique() == 2


def test_a_direct_setting_wins_over_control(d):
    fit = rpart("y ~ x", d, control=rpart_control(cp=0.2, maxdepth=3), minsplit=9, cp=0.1)
    assert [fit.control[name] for name in ("cp", "maxdepth", "minsplit", "minbucket")] == [0.1, 3, 9, 3]
    assert fit.update(like_r=True).control["cp"] == 0.2


def test_rows_are_dropped_by_na_action(d):
    d.loc[:2, "x"] = np.nan
    d.loc[2:3, "z"] = np.nan
    d.loc[10, "y"] = np.nan
    fit = rpart("y ~ x + z", d)
    assert repr(fit).startswith("n=58 (2 observations deleted")
    assert d.index.difference(fit.where.index).tolist() == [2, 10]
    assert fit.predict(d).notna().all()
    assert fit.update(na_action="na.omit").nobs() == 55
    assert fit.update(na_action="na.exclude").residuals().isna().sum() == 5


def test_labelled_parms_pair_by_label_and_an_empty_class_has_a_column(d):
    d["group"] = pd.Categorical(d.group, ["no", "yes", "maybe"])
    by_label = rpart("group ~ x", d, parms={"prior": {"yes": 0.3, "maybe": 0, "no": 0.7}})
    assert repr(by_label) == repr(by_label.update(parms={"prior": [0.7, 0.3]}))
    assert by_label.predict(d)["maybe"].eq(0).all()


def test_a_constant_response_has_no_splits(d):
    fit = rpart("y ~ x", d.assign(y=0.1))
    assert fit.splits is None
    assert fit.predict(d).eq(0.1).all()
    assert "Node number 1: 60 observations" in repr(fit.summary())


def test_a_node_of_equal_values_has_no_risk_unless_like_r():
    d = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0.1, 0.1, 0.1, 5], "w": [1, 1, 1, 0]})
    assert rpart("y ~ x", d, "w", xval=0).frame["dev"].item() == 0
    assert 0 < rpart("y ~ x", d, "w", xval=0, like_r=True).frame["dev"].item() < 1e-30
    assert "mean=0," in repr(rpart("y ~ x", d.assign(y=-0.0), xval=0).summary())


def test_training_rows_end_where_they_were_counted():
    # The level of the row of no weight lies just at the cut.
    d = pd.DataFrame({"o": pd.Categorical(list("aabcc"), ordered=True), "y": [0, 0, 1, 2, 2], "w": [1, 1, 0, 1, 1]})
    fit = rpart("y ~ o", d, "w", minsplit=2, xval=0)
    assert fit.frame["n"].tolist() == [5, 2, 3]
    assert fit.where.tolist() == [2, 2, 3, 3, 3]
    assert fit.predict(d).tolist() == [0, 0, 0, 2, 2]


def test_equal_losses_have_no_spread():
    d = pd.DataFrame({"x": range(6), "y": list("aaabbb"), "w": [0.1, 0.7, 0.3, 0.9, 0.2, 0.6]})
    assert rpart("y ~ x", d, "w", xval=[1, 1, 1, 2, 2, 2]).cptable["xstd"].item() == 0


def test_the_table_is_the_same_whenever_it_is_read(d):
    s.set_seed(1)
    expected = rpart("y ~ x", d, xval=2).cptable
    s.set_seed(1)
    fit = pickle.loads(pickle.dumps(rpart("y ~ x", d, xval=2)))
    s.set_seed(2)
    pd.testing.assert_frame_equal(fit.cptable, expected)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x * z", {}, "interactions"),
        ("y ~ 1", {}, "no predictors"),
        ("group ~ x", {"method": "anova"}, "needs numbers"),
        ("y ~ x", {"method": "exp"}, "survival"),
        ("y ~ x", {"method": "poisson"}, "negative"),
        ("y ~ x", {"parms": {"split": "gini"}}, "no parms"),
        ("group ~ x", {"parms": {"split": "twoing"}}, "split"),
        ("group ~ x", {"parms": {"prior": [0.5, 0.6]}}, "add up to 1"),
        ("group ~ x", {"parms": {"prior": [0.5, 0.2, 0.3]}}, "for each class"),
        ("group ~ x", {"parms": {"loss": [[1, 1], [1, 0]]}}, "diagonal"),
        ("y ~ x", {"cost": [1, 2]}, "for each variable"),
        ("y ~ x", {"control": {"minsplt": 3}}, "minsplit"),
        ("y ~ x", {"maxdepth": 31}, "at most 30"),
        ("y ~ x", {"xval": [1, 2, 1]}, "folds of 3 rows"),
        ("f ~ factor(x)", {}, "60 levels"),
    ],
)
def test_bad_input_is_refused(d, formula, options, message):
    with pytest.raises(StatclfError, match=message):
        rpart(formula, d, **options)


def test_the_verbs_need_an_rpart_tree(d):
    with pytest.raises(StatclfError, match="needs a tree from rpart"):
        printcp(s.lm("y ~ x", d))
