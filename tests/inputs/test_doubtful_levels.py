"""Text that is nearly numbers, and levels that are nearly equal, are refused at the fit, as are identifiers."""

import re

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import StatclfError
from statclf.base.frames import as_data_frame
from statclf.inputs.doubtful_levels import refuse_doubtful_text
from statclf.inputs.factors import labels_of

MANY = [str(n) for n in range(100, 400)]


def check(rows):
    rows = rows if isinstance(rows, dict) else dict.fromkeys(rows, 10)
    refuse_doubtful_text("Column 'hp'", "hp", pd.Index(list(rows)), np.array(list(rows.values())), "Write . - hp.")


@pytest.mark.parametrize("entry", ["?", "1,5", "n/a", "", "1 200", "$5", "5%", "about 7", "<5", "#DIV/0!", "１２"])
@pytest.mark.parametrize("numbers", [MANY, [f"{n / 4}" for n in range(20)]], ids=["whole", "fractions"])
def test_the_entry_among_numbers_is_named(numbers, entry):
    with pytest.raises(StatclfError, match=f"'hp'.*\"{re.escape(entry)}\""):
        check([*numbers, entry])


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
        ({f"id{n}": 1 + (n < 3) for n in range(27)}, r"30 rows.*identifier.*\. - hp.*factor\(hp\)"),
        *(
            (dict.fromkeys(pd.date_range("2021-01-01", periods=40).strftime(style), 1), "holds dates.*as.Date")
            for style in ("%Y-%m-%d", "%d/%m/%y", "%Y-%m-%dT%H:%M:%S", "%d %b %Y", "%B %d, %Y", "%d.%m.%Y %H:%M")
        ),
    ],
)
def test_the_refusal_says_what_was_found(rows, message):
    with pytest.raises(StatclfError, match=message):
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
        {f"id{n}": 1 for n in range(29)},
        {f"pair{n}": 2 for n in range(100)},
    ],
    ids=range(13),
)
def test_a_real_factor_passes(rows, recwarn):
    check(rows)
    assert not recwarn


# These really are numerals, or names that differ by a blank, in R too.
IDENTIFIERS = {"BreastCancer": ["Id"], "biopsy": ["ID"], "ChickWeight": ["Chick"], "cpus": ["name"]}


@pytest.mark.parametrize("name", s.data().index.drop("Khan"))  # It is no frame, and has only numbers.
def test_no_shipped_column_is_suspect(name, recwarn):
    frame = as_data_frame(s.data(name)).drop(columns=IDENTIFIERS.get(name, []))
    for _, column in frame.select_dtypes(exclude="number").items():
        counts = 2 * column.value_counts()  # Some are identifiers.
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


@pytest.mark.parametrize("model", [s.lm, s.glm, s.lda, s.naiveBayes, s.multinom, s.knn_model, s.glmnet, s.regsubsets])
@pytest.mark.parametrize(
    ("column", "message"),
    [("hp", r"'hp'.*\"\?\", in 2 of 200"), ("answer", '"yes", "Yes"'), ("ticket", "'ticket'.*identifier")],
)
def test_every_model_refuses(model, column, message):
    with pytest.raises(StatclfError, match=message):
        model(f"y ~ x + {column}", data=messy().assign(ticket=[f"t{n}" for n in range(200)]))


def test_levels_that_are_meant_are_fitted_as_in_r(recwarn):
    fit = s.lm("x ~ answer", data=messy().assign(answer=lambda d: s.factor(d.answer)))
    assert list(s.coef(fit).index) == ["(Intercept)", "answeryes", "answerYes"]
    np.testing.assert_allclose(s.coef(s.lm("x ~ factor(answer)", data=messy())), s.coef(fit))
    assert not recwarn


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
def test_doubtful_classes_beside_a_matrix_are_refused(model, labels, message):
    x = messy()[["x"]].head(150)
    with pytest.raises(StatclfError, match=rf"^(The response )?(y|cl|grouping)\b.*{message}"):
        ON_A_MATRIX[model](x, labels * 50)
    ON_A_MATRIX[model](x, s.factor(labels * 50))


@pytest.mark.parametrize("model", [s.lm, s.glm, s.glmnet, s.regsubsets])
@pytest.mark.parametrize("kind", [object, "category"])
def test_a_response_that_must_be_numbers_is_named_with_its_entries(model, kind):
    with pytest.raises(StatclfError, match=r'response hp.*"\?", in 2 of 200'):
        model("hp ~ x + y", data=messy().astype({"hp": kind}))


def test_the_entries_are_named_in_new_data_and_in_a_filter():
    with pytest.raises(StatclfError, match=r'x was numeric.*"\?", in 2 of 200'):
        s.predict(s.lm("y ~ x", data=messy()), {"x": messy().hp})
    with pytest.raises(StatclfError, match=r"'hp'.*\"\?\", in 2 of 200"):
        s.filter_features(messy()[["x", "hp"]], messy().y)


MEASUREMENTS = {
    "fractions": np.random.default_rng(1).normal(size=200),
    "rounded": np.arange(200) % 20 / 4,
    "whole": np.arange(200) * 7,
    "ages": np.arange(200) % 60 + 18,
}


@pytest.mark.parametrize("kind", MEASUREMENTS)
@pytest.mark.parametrize("model", [s.multinom, s.lda, s.qda, s.naiveBayes, s.perceptron, s.logistic_gd])
def test_a_continuous_response_is_no_set_of_classes(model, kind):
    with pytest.raises(StatclfError, match=r"price looks continuous.*factor\(price\)"):
        model("price ~ x", data=messy().assign(price=MEASUREMENTS[kind]))


@pytest.mark.parametrize("model", [name for name in ON_A_MATRIX if name != "filter_features"])
def test_a_continuous_vector_is_no_set_of_classes(model):
    with pytest.raises(StatclfError, match="looks continuous"):
        ON_A_MATRIX[model](messy()[["x"]], MEASUREMENTS["fractions"])


@pytest.mark.parametrize("classes", [np.arange(200) % 26, np.arange(200) % 4 / 2, s.factor(np.arange(200))])
def test_numbers_that_stand_for_groups_are_classes(classes):
    x = messy()[["x"]]
    assert s.knn(x, x, classes).tolist() == list(classes)
