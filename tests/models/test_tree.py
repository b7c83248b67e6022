"""`tree` and its pruning: where R is wrong, refits of pruned trees, saving, and bad input."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf.r import cv_tree, misclass_tree, prune_misclass, prune_tree, snip_tree, tree, tree_control
from statclf.saving.files import _checksum

FOLDS = np.arange(60) % 3 + 1


@pytest.fixture
def d():
    rng = np.random.default_rng(3)
    x, z, noise = rng.normal(size=(3, 60))
    f = pd.Categorical(rng.choice(list("abcde"), 60))
    y = x + f.codes % 2 + noise / 2
    classes = pd.Categorical(np.where(y > 0.5, "yes", "no"))
    return pd.DataFrame({"x": x, "z": z, "f": f, "y": y, "g": classes, "w": rng.integers(0, 4, 60)})


def leaves(fit):
    return s.summary(fit).size


@pytest.mark.parametrize("response", ["y", "g"])
def test_a_weight_is_so_many_copies_of_a_row(d, response):
    copies = d.loc[d.index.repeat(d.w)]
    weighted = tree(f"{response} ~ x + f", d, weights="w")
    copied = tree(f"{response} ~ x + f", copies)
    pd.testing.assert_frame_equal(weighted.frame.drop(columns="yval"), copied.frame.drop(columns="yval"))
    np.testing.assert_allclose(cv_tree(weighted, FOLDS).dev, cv_tree(copied, FOLDS.repeat(d.w)).dev)


def test_the_gini_index_finds_its_best_cut(d):
    def impurity(part):
        return len(part) * (1 - (part.value_counts(normalize=True) ** 2).sum())

    in_order = d.sort_values("x").g
    size = min(range(5, 56), key=lambda size: impurity(in_order[:size]) + impurity(in_order[size:]))
    fit = tree("g ~ x", d, split="gini")
    assert fit.frame.n[2] == size
    assert fit.frame.dev[1] == tree("g ~ x", d).frame.dev[1]


def test_text_is_a_factor_and_booleans_are_numbers(d):
    assert repr(tree("g ~ x + f", d.astype({"f": str, "g": str}))) == repr(tree("g ~ x + f", d))
    assert s.predict(tree("I(y > 0) ~ x", d)).mean() == pytest.approx((d.y > 0).mean())
    with pytest.warns(s.StatclfWarning, match="cannot split on the text in f"):
        assert leaves(tree("y ~ f", d.astype({"f": str}), like_r=True)) == 1
    with pytest.warns(s.StatclfWarning, match="Differs from R"):
        assert repr(tree("g ~ f", d.astype({"f": str, "g": str}), like_r=True)) == repr(tree("g ~ f", d))


def test_an_ordered_factor_does_not_change_how_the_next_is_split(d):
    d["o"] = pd.Categorical(np.where(d.z > 3, "high", "low"), ordered=True)
    assert repr(tree("y ~ o + f", d)) == repr(tree("y ~ f", d))


def test_a_cut_is_applied_as_printed_unless_that_moves_a_training_row():
    close = pd.DataFrame({"x": 1 + np.arange(1, 11) / 1e6, "y": np.repeat([0.0, 1.0], 5)})
    assert s.predict(tree("y ~ x", close), close).tolist() == close.y.tolist()
    apart = close.assign(x=np.repeat([0.1, 0.2], 5))
    assert s.predict(tree("y ~ x", apart), {"x": 0.15}).item() == 1


def test_the_sequence_does_not_depend_on_the_scale_of_the_response(d):
    assert prune_tree(tree("I(y / 1e6) ~ x + f", d)).size.tolist() == prune_tree(tree("y ~ x + f", d)).size.tolist()


def test_a_row_stops_where_a_split_cannot_decide_it(d):
    fit = tree("y ~ f", d, subset="f != 'e'")
    new = pd.DataFrame({"f": ["e", None]})
    assert s.predict(fit, new, type="where").tolist() == [1, 1]
    np.testing.assert_allclose(s.predict(fit, new), d.y[d.f != "e"].mean())


def test_a_tied_class_is_drawn_for_each_row():
    iris = s.data("iris")
    fit = prune_tree(tree("Species ~ .", iris), best=2)
    s.set_seed(1)
    predicted = s.predict(fit, iris[45:], type="class").tolist()
    s.set_seed(1)
    assert predicted == ["setosa"] * 5 + list(s.sample(["versicolor", "virginica"], 100, replace=True))


def test_cv_tree_grows_each_fold_by_the_rules_of_the_fit(d):
    fit = tree("y ~ x + z + f", d, minsize=4, mindev=0.002)
    found = cv_tree(fit, FOLDS)
    parts = [prune_tree(s.update(fit, data=d[k != FOLDS]), found.k, newdata=d[k == FOLDS]).dev for k in (1, 2, 3)]
    np.testing.assert_allclose(found.dev, sum(parts))


@pytest.mark.parametrize(("prune", "choice"), [(prune_misclass, {"best": 3}), (prune_tree, {"k": 9})])
def test_a_refit_is_pruned_again(d, prune, choice):
    whole = tree("g ~ x + z + f", d, minsize=4)
    small = pickle.loads(pickle.dumps(prune(whole, **choice)))
    errors = []
    for k in (1, 2, 3):
        expected = prune(s.update(whole, data=d[k != FOLDS]), **choice)
        assert repr(s.update(small, data=d[k != FOLDS])) == repr(expected)
        errors.append((s.predict(expected, d[k == FOLDS], type="class") != d.g[k == FOLDS]).mean())
    np.testing.assert_allclose(s.cross_validate(small, folds=FOLDS).scores, errors)


def test_a_second_pruning_is_repeated_or_its_refit_is_refused(d):
    whole = tree("g ~ x + z + f", d, minsize=4)
    twice = prune_tree(prune_tree(whole, best=2), k=0.1)
    assert repr(s.update(twice)) == repr(twice) != repr(whole)
    for fit in snip_tree(whole, 1), prune_misclass(prune_tree(whole, best=4), best=2):
        with pytest.raises(s.StatclfError, match="cannot be done again"):
            s.cross_validate(pickle.loads(pickle.dumps(fit)), folds=FOLDS)


def test_tune_chooses_the_size(d):
    fit = tree("y ~ x + f", d)
    tuned = s.tune(fit, best=[1, 4], folds=FOLDS)
    expected = [s.cross_validate(prune_tree(fit, best=size), folds=FOLDS).mean for size in (1, 4)]
    np.testing.assert_allclose(tuned.results["mean"], expected)
    assert leaves(tuned.fit) == 4
    # Each fold is tuned again, and only then pruned.
    assert s.cross_validate(prune_tree(tuned.fit, best=1), folds=FOLDS).mean == pytest.approx(expected[0])


def test_a_pruned_tree_has_its_own_summary_and_leaves_the_whole_one_alone(d):
    whole = tree("y ~ x + f", d)
    before = repr(s.summary(whole))
    small = prune_tree(whole, best=2)
    assert repr(s.summary(small)).splitlines()[-1] != before.splitlines()[-1]
    assert s.deviance(small) == pytest.approx((s.residuals(small) ** 2).sum())
    assert repr(s.summary(whole)) == before


def test_a_labelled_loss_pairs_by_its_labels(d):
    fit = tree("g ~ x + f", d)
    loss = pd.DataFrame([[0, 1], [5, 0]], ["no", "yes"], ["no", "yes"])
    expected = prune_misclass(fit, loss=loss.to_numpy()).dev
    np.testing.assert_array_equal(prune_misclass(fit, loss=loss.iloc[::-1]).dev, expected)


def test_a_saved_tree_names_no_excluded_level(d, tmp_path):
    d["f"] = d.f.cat.rename_categories({"c": "SECRET"})
    fit = tree("y ~ x + f", d, subset="f != 'SECRET'")
    s.save_model(fit, tmp_path / "tree.json")
    assert "SECRET" not in (tmp_path / "tree.json").read_text()
    loaded = s.load_model(tmp_path / "tree.json")
    assert repr(prune_tree(loaded, best=3)) == repr(prune_tree(fit, best=3))
    assert "Residual mean deviance" in repr(s.summary(prune_tree(loaded, best=3)))
    assert s.predict(loaded, d[d.f != "SECRET"]).equals(s.predict(fit))


def test_a_file_whose_nodes_are_no_tree_is_refused(d, tmp_path):
    path = tmp_path / "tree.json"
    s.save_model(tree("g ~ x + f", d), path)
    document = json.loads(path.read_text())
    nodes = ["estimate", "nodes"]
    faults = [
        ([*nodes, "number"], 1, 1),
        ([*nodes, "number"], 0, 0),
        ([*nodes, "surrogates"], 0, 1),
        ([*nodes, "value"], 0, "NaN"),
        ([*nodes, "splits", "variable"], -1, 2),
        ([*nodes, "splits", "variable"], -1, -1),
        ([*nodes, "splits", "cut"], 0, "NaN"),
        ([*nodes, "splits", "sides"], 0, 7),
        (["estimate", "majorities"], -1, -1),
    ]
    for fields, place, value in faults:
        model = copy.deepcopy(document["model"])
        array = model
        for field in fields:
            array = array[field]
        array["values"][place] = value
        path.write_text(json.dumps(document | {"model": model, "sha256": _checksum(model)}))
        with pytest.raises(s.StatclfError, match="damaged"):
            s.load_model(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: tree("y ~ x * z", d), "takes none: x:z"),
        (lambda d: tree("y ~ x + offset(z)", d), "no use for an offset"),
        (lambda d: tree("I(y * 1e200) ~ x", d), "Rescale it"),
        (lambda d: s.predict(tree("I(y > 0) ~ x", d), type="class"), "make the response a factor"),
        (lambda d: tree("g ~ x + f", d, weights="w", like_r=True), "deviance is NaN"),
        (lambda d: tree("y ~ x", d, split="gini"), "is for classes"),
        (lambda d: tree("y ~ x", d, na_action="na.pass"), "use rpart"),
        (lambda d: tree("y ~ x", d, control={"cp": 0.1}), "control has cp"),
        (lambda d: tree("f ~ factor(z)", d), "60 levels"),
        (lambda d: tree_control(10, mincut=6, minsize=10), "half of minsize"),
        (lambda d: prune_misclass(tree("y ~ x", d)), "no misclassifications"),
        (lambda d: misclass_tree(s.lm("y ~ x", d)), "needs a fit of tree"),
        (lambda d: prune_tree(tree("g ~ x", d), loss=np.eye(2)), "needs the method"),
        (lambda d: prune_tree(tree("g ~ x", d), newdata=d.assign(g="maybe")), '"maybe"'),
        (lambda d: snip_tree(tree("y ~ x", d), 99), "no node 99"),
        (lambda d: cv_tree(tree("y ~ x", d), np.ones(60)), "in one fold"),
        (lambda d: cv_tree(tree("y ~ x", d), FUN=len), "FUN must be"),
    ],
)
def test_bad_input_is_refused(d, call, message):
    with pytest.raises(s.StatclfError, match=message):
        call(d)
