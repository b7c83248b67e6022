"""`tune` of a fitting function. Its numbers and printouts are compared with R's in r/cases/function_tuning.cases."""

import pickle

import numpy as np
import pytest

from statclf import StatclfError, StatclfWarning, port
from statclf.r import (
    cross_validate,
    data,
    glm,
    knn_model,
    lda,
    lm,
    plot,
    set_seed,
    tune,
    tune_control,
    tune_knn,
    tune_svm,
)
from statclf.selection.controlled_folds import drawn_splits

CARS = data("mtcars")
HALVES = tune_control(cross=2)


def tuned_on(rows, **arguments):
    return tune(knn_model, "mpg ~ wt", data=rows, ranges={"k": [1, 7]}, **arguments)


def test_a_function_and_its_fit_give_the_same_scores_on_the_same_folds():
    of_function = tuned_on(CARS, tunecontrol=HALVES)
    of_fit = tune(knn_model("mpg ~ wt", CARS), k=[1, 7], folds=of_function.folds)
    np.testing.assert_allclose(of_function.results, of_fit.results)
    np.testing.assert_allclose(tuned_on(CARS, folds=of_function.folds).performances["error"], of_fit.results["mean"])
    assert of_function.best_model is of_function.fit


def test_cross_validation_tunes_again_in_each_fold_even_after_pickling():
    outer = np.arange(32) % 2
    tuned = pickle.loads(pickle.dumps(tuned_on(CARS, tunecontrol=HALVES)))
    set_seed(1)
    nested = cross_validate(tuned, folds=outer).scores
    set_seed(1)
    for fold in (0, 1):
        held_out = CARS[outer == fold]
        predicted = tuned_on(CARS[outer != fold], tunecontrol=HALVES).predict(held_out)
        assert nested[fold] == pytest.approx(np.mean((held_out.mpg - predicted) ** 2))


@pytest.mark.parametrize("sampling", ["cross", "fix", "bootstrap"])
def test_no_sample_parts_a_group(sampling):
    set_seed(2)
    groups = np.random.default_rng(2).integers(0, 12, 40)
    for split in drawn_splits(tune_control(sampling=sampling, cross=3), groups, 12):
        for fold in split.folds():
            assert set(groups[fold.training]).isdisjoint(groups[fold.held_out])
            assert {*fold.training, *fold.held_out} == set(range(40))


def test_an_argument_that_the_function_has_goes_to_it():
    weighted = tune(lm, "mpg ~ wt", CARS, weights="hp", tunecontrol=HALVES)
    np.testing.assert_allclose(weighted.coef(), lm("mpg ~ wt", CARS, weights="hp").coef())
    assert list(tune(glm, "vs ~ wt", CARS, family="binomial", cutoff=[0.3, 0.5], K=2).best) == ["cutoff"]


def test_two_numeric_parameters_are_drawn_as_contours_and_one_as_a_curve():
    tuned = tune_svm("mpg ~ wt", CARS, gamma=[0.1, 10], cost=[1, 100], tunecontrol=HALVES)
    ax = plot(tuned, transform_x=np.log10, transform_y=np.log10, swapxy=True)
    assert (ax.get_xlabel(), ax.get_xlim(), ax.get_ylim()) == ("cost", (0, 2), (-1, 1))
    np.testing.assert_allclose(ax.lines[0].get_xydata(), np.log10([[tuned.best["cost"], tuned.best["gamma"]]]))
    assert plot(tuned_on(CARS, tunecontrol=HALVES)).containers[0].lines[0].get_xdata().tolist() == [1, 7]


def test_a_port_says_that_r_pairs_other_rows_where_there_are_gaps():
    with pytest.warns(StatclfWarning, match="pair predictions with the wrong rows"):
        tune(lm, "Temp ~ Ozone", data=data("airquality"), tunecontrol=HALVES, like_r=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": [1, 2]}, r'give ranges=\{"k": \[1, 2\]\}'),
        ({"k": 3, "ranges": {"k": [1, 2]}}, "Give it once"),
        ({"ranges": {"s": [1, 2]}}, "has no argument s"),
        ({"ranges": [1, 2]}, "ranges must be a dict"),
        ({"tunecontrol": HALVES, "K": 3}, "Both make the folds"),
        ({"tunecontrol": tune_control(cross=33)}, "33 folds need as many rows"),
        ({"tunecontrol": tune_control(sampling="fix", fix=1)}, "none of the 32 rows to score"),
        ({"tunecontrol": tune_control(random=2)}, "the grid has only 1"),
        ({"validation_x": CARS}, "takes no validation_x"),
        ({"predict_func": lambda fit, rows: [1.0]}, "a value for each of the"),
    ],
)
def test_slips_are_refused(arguments, message):
    with pytest.raises(StatclfError, match=message):
        tune(knn_model, "mpg ~ wt", data=CARS, **arguments)


def test_what_cannot_be_tuned_is_refused():
    with pytest.raises(StatclfError, match="one of statclf's fitting functions"):
        tune(lambda formula, data: lm(formula, data), "mpg ~ wt", data=CARS)
    with pytest.raises(StatclfError, match="go with a fitting function"):
        tune(lm("mpg ~ wt", CARS), ranges={"k": [1]})
    with pytest.raises(StatclfError, match="no l but 0"):
        tune_knn(CARS[["wt"]], CARS.am, k=3, l=2)


def test_a_port_names_the_arguments_and_reads_fields_plainly():
    script = (
        "library(e1071)\nt <- tune('svm', mpg ~ wt, data = mtcars, range = list(cost = 1:2), nboot = 3)\nt$best.model"
    )
    code = str(port(script))
    assert 'tune(svm, "mpg ~ wt", data=mtcars, ranges=list_(cost=integers(1, 2)), like_r=True)' in code
    assert "R ignores the argument nboot" in code
    assert "t.best_model" in code


def test_a_port_leaves_out_a_validation_set_only_where_r_ignores_it():
    call = "library(e1071)\ntune(svm, mpg ~ wt, data = mtcars, validation.x = mtcars"
    assert "R ignores the argument validation.x" in str(port(f"{call})"))
    with pytest.warns(StatclfWarning, match="has no argument validation.x"):
        port(f"{call}, tunecontrol = tune.control(sampling = 'fix'))")


def test_weights_are_refused_for_a_function_that_takes_none():
    with pytest.raises(StatclfError, match="lda takes no weights"):
        tune(lda, "am ~ wt", data=CARS, weights=CARS.hp)
