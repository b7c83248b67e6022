"""caret's preparation of columns and its scores, where they go beyond R or refuse what R gets wrong."""

import pickle

import numpy as np
import pandas as pd
import pytest

import statclf
from statclf import r
from statclf.errors import StatclfError, StatclfWarning


@pytest.fixture
def gappy():
    generator = np.random.default_rng(1)
    values = np.where(generator.random((40, 3)) < 0.15, np.nan, generator.normal(5, 3, (40, 3)))
    return pd.DataFrame(values, generator.permutation(40), list("abc")).assign(g=generator.choice(list("uvw"), 40))


def test_new_rows_are_prepared_by_the_figures_of_the_training_rows(gappy):
    before = gappy.copy()
    training = gappy.iloc[:25]
    new = gappy.iloc[25:, ::-1]
    steps = pickle.loads(pickle.dumps(r.preProcess(training, ["medianImpute", "scale", "center"])))
    numbers = training[["a", "b", "c"]]
    expected = (new[numbers.columns].fillna(numbers.median()) - numbers.mean()) / numbers.std()
    pd.testing.assert_frame_equal(r.predict(steps, new), expected.assign(g=new.g)[new.columns])
    pd.testing.assert_frame_equal(gappy, before)


def test_repeated_row_labels_and_a_single_record_are_prepared_by_position():
    frame = pd.DataFrame({"a": [0, 2, 4], "s": list("uvw")}, [7, 7, 3])
    steps = r.preProcess(frame, "range")
    pd.testing.assert_frame_equal(r.predict(steps, frame), frame.assign(a=[0, 0.5, 1]))
    assert r.predict(steps, {"a": 1}).a.tolist() == [0.25]


def test_a_class_may_follow_a_table_of_pandas():
    counts = pd.crosstab(pd.Series(list("aab")), pd.Series(list("abb")))
    assert r.sensitivity(counts, "b") == 0.5


def test_an_array_gives_an_array():
    values = np.array([[1.0, 10], [3, 30], [2, 50]])
    prepared = r.predict(r.preProcess(values, "range"), values)
    assert prepared.tolist() == [[0, 0], [1, 0.5], [0.5, 1]]
    assert values[0].tolist() == [1, 10]


def test_a_constant_column_is_named_and_not_divided_by_rounding_error():
    frame = pd.DataFrame({"a": [1, 2, 3], "tenth": [0.1] * 3})
    with pytest.warns(StatclfWarning, match="do not vary.*tenth"):
        assert r.preProcess(frame).std.tolist() == [1, 1]


def test_dummies_of_text_keep_the_training_levels_and_need_no_response(gappy):
    coder = pickle.loads(pickle.dumps(r.dummyVars("a ~ g + b", gappy)))
    columns = r.predict(coder, pd.DataFrame({"g": ["w", None], "b": [np.nan, 2]}))
    assert columns.columns.tolist() == ["gu", "gv", "gw", "b"]
    np.testing.assert_array_equal(columns, [[0, 0, 1, np.nan], [np.nan, np.nan, np.nan, 2]])
    with pytest.raises(StatclfError, match='new level "z"'):
        r.predict(coder, {"g": ["z"], "b": [1]})
    with pytest.warns(StatclfWarning, match="new level"):
        columns = r.predict(coder, {"g": ["z", "u"], "b": [1, 2]}, unseen="na")
    np.testing.assert_array_equal(columns, [[np.nan] * 4, [1, 0, 0, 2]])


def test_dummies_of_many_levels_equal_those_of_pandas():
    frame = pd.DataFrame({"g": pd.Categorical(np.random.default_rng(2).integers(0, 20, 60), range(20))})
    columns = r.predict(r.dummyVars("~ g", frame), frame)
    expected = pd.get_dummies(frame, prefix_sep=".", dtype=float)
    pd.testing.assert_frame_equal(columns, expected, check_column_type=False)


@pytest.mark.parametrize("exact", [True, False])
def test_no_high_correlation_is_left(exact):
    correlations = r.cor(r.data("mtcars"))
    dropped = r.findCorrelation(correlations, 0.6, names=True, exact=exact)
    left = correlations.drop(index=dropped, columns=dropped).abs().to_numpy()
    assert len(left) > 1
    assert np.triu(left, 1).max() <= 0.6


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("no", "yes")])
def test_the_rates_are_about_the_class_that_the_confusion_matrix_takes(labels):
    predicted, truth = np.random.default_rng(3).choice(labels, (2, 30))
    rates = [score(predicted, truth) for score in (r.sensitivity, r.specificity, r.posPredValue, r.negPredValue)]
    assert rates == pytest.approx(r.confusionMatrix(predicted, truth).byClass.iloc[:4].tolist())


def test_the_traditional_r_squared_takes_both_sums_from_the_complete_rows():
    assert r.R2([1, np.nan, 4, 2], [1, 2, 3, 4], "traditional", na_rm=True) == pytest.approx(1 - 5 / (14 / 3))


def test_r_squared_takes_a_fit_or_predictions():
    fit = r.pcr("mpg ~ disp + hp", data=r.data("mtcars"))
    assert statclf.R2 is r.R2
    assert repr(r.R2(fit, "train", None, 1)) == repr(r.R2(object=fit, ncomp=1))
    assert r.R2(obs=[1, 2, 3], pred=[2, 4, 6]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.preProcess(r.data("iris"), "pca"), "has no method 'pca'"),
        (lambda: r.preProcess(r.data("iris"), "centre"), "center"),
        (lambda: r.preProcess(r.data("iris"), ["range", "scale"]), "one or the other"),
        (lambda: r.preProcess({"a": [1, np.inf]}), '"a" has an infinite value'),
        (lambda: r.preProcess([1, 2, 3]), "data frame or a matrix"),
        (lambda: r.predict(r.preProcess({"a": [1, 2]}), {"b": [1]}), 'lacks the column "a"'),
        (lambda: r.predict(r.preProcess({"a": [1, 2]}), {"a": ["x"]}), "must be numeric"),
        (lambda: r.RMSE([1, 2, 3, 4], [1, 2]), "lengths differ"),
        (lambda: r.RMSE(pd.Series([1, 2]), pd.Series([2, 1], [1, 0])), "order"),
        (lambda: r.postResample(["a", "b", "c"], r.factor(["a", "b", "b"])), "pred has the class 'c'"),
        (lambda: r.postResample(r.factor([0, 1]), [0, 1]), r"factor\(obs\)"),
        (lambda: r.sensitivity([0.2, 0.7], [0, 1]), "no classes"),
        (lambda: r.sensitivity(list("abc"), list("abc")), "positive="),
        (lambda: r.sensitivity(list("ab"), list("ab"), "z"), "not one of the levels"),
        (lambda: r.sensitivity(["a", None], list("ab"), na_rm=False), "missing values"),
        (lambda: r.twoClassSummary({"pred": list("ab"), "obs": list("ab")}), 'needs the column "a"'),
        (lambda: r.findCorrelation(r.data("mtcars")), "cor"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


def test_filling_leaves_booleans_alone():
    frame = pd.DataFrame({"x": [1, np.nan, 3], "flag": pd.array([True, None, False])})
    pd.testing.assert_frame_equal(r.predict(r.preProcess(frame, "medianImpute"), frame), frame.assign(x=[1.0, 2, 3]))


def test_numbers_of_columns_do_not_advise_selecting_rows():
    frame = pd.DataFrame({"x": [1, 2, 3], "constant": 1})
    with pytest.raises(StatclfError, match="numbers of columns.*names=True"):
        frame.columns[-r.nearZeroVar(frame)]


def test_centred_integers_with_gaps_are_doubles_even_if_whole():
    frame = pd.DataFrame({"x": r.as_integer([1, np.nan, 3])})
    assert r.is_integer(frame.x)
    assert r.is_double(r.predict(r.preProcess(frame, "center"), frame).x)


def test_mcnemars_test_is_undefined_where_two_classes_are_never_confused(capsys):
    r.rprint(r.confusionMatrix(list("aabbcc"), list("ababcc")).overall)
    assert capsys.readouterr().out.split()[-1] == "NaN"
