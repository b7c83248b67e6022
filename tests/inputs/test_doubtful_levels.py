"""Text that is nearly numbers, and levels that are nearly equal, are named at the fit."""

import re

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import StatclfError, StatclfWarning
from statclf.inputs.doubtful_levels import warn_of_suspect_levels
from statclf.inputs.factors import labels_of

MANY = [str(n) for n in range(100, 400)]


def check(rows, is_column=True):
    rows = rows if isinstance(rows, dict) else dict.fromkeys(rows, 10)
    warn_of_suspect_levels("hp", pd.Index(list(rows)), np.array(list(rows.values())), is_column=is_column)


@pytest.mark.parametrize("entry", ["?", "1,5", "n/a", "", "1 200", "$5", "5%", "about 7", "<5", "#DIV/0!", "１２"])
@pytest.mark.parametrize("numbers", [MANY, [f"{n / 4}" for n in range(20)]], ids=["whole", "fractions"])
def test_the_entry_among_numbers_is_named(numbers, entry):
    with pytest.warns(StatclfWarning, match=f"'hp'.*\"{re.escape(entry)}\"") as caught:
        check([*numbers, entry])
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"0": 50, "1": 30, "2": 9, "?": 4}, r'"\?", in 4 of 93 rows.*na_strings=\["NA", "\?"\]'),
        ({"1": 50, "2": 30, "3": 9, "$2": 1}, r'"\$2".*plain numbers'),
        (dict.fromkeys(MANY, 1) | {"unknown": 5000}, '"unknown"'),
        (dict.fromkeys(["1.2", "3.4", "5", "6.1", "7", "oops"], 1), '"oops"'),
        (MANY, "numbers as text.*pd.to_numeric"),
        (["0,5", "1", "2,5"], 'dec=","'),
        ([f"{n}%" for n in range(50)], '"0%".*and 42 more'),
        (["Yes", "yes", "Yes ", "No"], r'\("Yes", "yes", "Yes "\)'),
        (["a", "a\xa0", "É", "é"], r'\("a", "a\\xa0"\), \("É", "é"\)'),
    ],
)
def test_the_warning_says_what_was_found(rows, message):
    with pytest.warns(StatclfWarning, match=message):
        check(rows)


@pytest.mark.parametrize(
    "rows",
    [
        ["1", "2", "3", "4+"],
        ["None", "1", "2", "3"],
        ["0", "5%", "10%"],
        ["0.5", "1", "2"],
        ["1-5", "6-10", "11-20"],
        [*map(str, range(2, 11)), "J", "Q", "K", "A"],
        [str(day) for day in range(1, 32)],
        [f"{code:05}" for code in range(2100, 2200)],
        [f"id{n}" for n in range(300)] + ["1", "2"],
        {"1": 5, "2": 5, "?": 0, "a": 0, "A": 0},
        [],
    ],
    ids=range(11),
)
def test_a_real_factor_passes(rows, recwarn):
    check(rows)
    assert not recwarn


def test_a_factor_made_on_purpose_is_checked_only_for_spelling(recwarn):
    check([*MANY, "?"], is_column=False)
    assert not recwarn
    with pytest.warns(StatclfWarning, match="case or outer spaces"):
        check(["Yes", "yes"], is_column=False)


@pytest.mark.parametrize("name", s.data().index)
def test_no_shipped_column_is_suspect(name, recwarn):
    for _, column in s.data(name).select_dtypes(exclude="number").items():
        counts = column.value_counts()
        check(dict(zip(labels_of(counts.index), counts, strict=True)))
    assert not recwarn


@pytest.mark.parametrize("kind", [object, "category"])
def test_where_numbers_are_needed_the_error_names_the_entry(kind):
    with pytest.raises(StatclfError, match=r'must be numeric.*numbers but for "\?", in 1 of 4 rows'):
        s.mean(pd.Series(["1", "2.5", "?", "4", None], dtype=kind))
    with pytest.raises(StatclfError, match=r"must be numeric, but is (text|a factor)\.$"):
        s.mean(pd.Series(["a", "b"], dtype=kind))


def messy():
    rng = np.random.default_rng(5)
    hp = rng.integers(50, 70, 200).astype(str).astype(object)
    hp[[3, 9]] = "?"
    answer = rng.choice(["No", "Yes", "yes"], 200)
    return pd.DataFrame({"y": rng.integers(0, 2, 200), "x": rng.normal(size=200), "hp": hp, "answer": answer})


@pytest.mark.parametrize("model", [s.lm, s.glm, s.lda, s.naiveBayes, s.multinom])
@pytest.mark.parametrize(("column", "message"), [("hp", r"'hp'.*\"\?\", in 2 of 200"), ("answer", '"yes", "Yes"')])
def test_a_fit_warns_once(model, column, message):
    with pytest.warns(StatclfWarning, match=message) as caught:
        model(f"y ~ x + {column}", data=messy())
    assert len(caught) == 1


def test_levels_that_are_alike_are_fitted_as_in_r():
    with pytest.warns(StatclfWarning):
        fit = s.lm("x ~ answer", data=messy())
    assert list(s.coef(fit).index) == ["(Intercept)", "answeryes", "answerYes"]


@pytest.mark.parametrize(("formula", "subset"), [("y ~ x", None), ("y ~ factor(hp)", None), ("y ~ hp", "hp != '?'")])
def test_a_fit_that_avoids_the_fault_is_quiet(formula, subset, recwarn):
    s.lm(formula, data=messy(), subset=subset)
    assert not recwarn


ON_A_MATRIX = {
    "lda": s.lda,
    "qda": s.qda,
    "naiveBayes": s.naiveBayes,
    "knn": lambda x, y: s.knn(x, x, y),
    "knn_cv": s.knn_cv,
    "filter_features": s.filter_features,
    "glmnet": lambda x, y: s.glmnet(x, y, family="multinomial", lambda_=0.1),
    "cv_glmnet": lambda x, y: s.cv_glmnet(x, y, family="multinomial", nfolds=3, nlambda=3),
}


@pytest.mark.parametrize("model", ON_A_MATRIX)
@pytest.mark.parametrize(
    ("labels", "message"), [(["No", "Yes", "yes"], '"yes", "Yes"'), (["0", "1", "?"], r'"\?", in 50 of 150 rows')]
)
def test_classes_beside_a_matrix_warn_once(model, labels, message):
    with pytest.warns(StatclfWarning, match=rf"^(Column ')?(y|cl|grouping)\b.*{message}") as caught:
        ON_A_MATRIX[model](messy()[["x"]].head(150), labels * 50)
    assert len(caught) == 1


@pytest.mark.parametrize("model", [s.lm, s.glm, s.glmnet, s.regsubsets])
def test_a_response_that_must_be_numbers_is_named_with_its_entries(model):
    with pytest.warns(StatclfWarning), pytest.raises(StatclfError, match=r'response hp.*"\?", in 2 of 200'):
        model("hp ~ x + y", data=messy())


@pytest.mark.parametrize(
    "verb",
    [
        lambda fit: s.cross_validate(fit, K=4),
        lambda fit: s.step(fit, scope={"lower": "~ answer"}, trace=0),
        lambda fit: s.glmnet("answer ~ x + y", data=messy(), family="multinomial", lambda_=0.1),
    ],
    ids=["cross_validate", "step", "glmnet"],
)
def test_work_that_refits_warns_once(verb):
    with pytest.warns(StatclfWarning):
        fit = s.lm("x ~ answer + y", data=messy().assign(y=lambda d: d.y.where(d.index > 0)))
    with pytest.warns(StatclfWarning) as caught:
        verb(fit)
    assert sum("outer spaces" in str(warning.message) for warning in caught) == 1


def test_the_entries_are_named_in_new_data_and_in_a_filter():
    with pytest.raises(StatclfError, match=r'x was numeric.*"\?", in 2 of 200'):
        s.predict(s.lm("y ~ x", data=messy()), {"x": messy().hp})
    with pytest.warns(StatclfWarning, match=r"'hp'.*\"\?\", in 2 of 200"):
        s.filter_features(messy()[["x", "hp"]], messy().y)
