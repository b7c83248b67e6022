"""`impute(x)` fills from exactly the rows of the fit, whatever the type of x, and serves new rows in the same way."""

import datetime
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf import StatclfError, StatclfWarning
from statclf.r import aggregate, model_frame

RNG = np.random.default_rng(27)
N = 60
D = pd.DataFrame(
    {
        "x": np.where(np.arange(N) % 4 == 1, np.nan, RNG.lognormal(size=N)),
        "g": np.where(np.arange(N) % 7 == 2, None, RNG.choice(list("abc"), N, p=[0.2, 0.3, 0.5])),
        "z": RNG.normal(size=N),
        "y": RNG.normal(size=N),
    }
)
D["side"] = np.where(D.y + D.z > 0, "up", "down")
D["grade"] = pd.qcut(D.y + D.z, 3, ["low", "middle", "high"])


def filled(data: pd.DataFrame, source: pd.DataFrame = D) -> pd.DataFrame:
    return data.fillna({"x": source.x.median(), "g": source.g.mode()[0]})


def column(term: str, values: object) -> list:
    frame = model_frame(f"~ {term}", pd.DataFrame({"v": values}))
    return frame.iloc[:, 0].tolist()


@pytest.mark.parametrize(
    "terms",
    [
        "X + G",
        "X * G",
        "log(X) + C(G, sum)",
        "poly(X, 2) + ns(z, 2):G",
        "ns(X, 3)",
        "scale(X) + factor(G)",
        "cut(X, c(0, 0.5, 2, 100)) + relevel(factor(G), 'b')",
        "I(X - mean(X)) + offset(X^2) + I(G == 'c')",
    ],
)
def test_a_fit_is_that_of_the_filled_data(terms):
    fit = s.lm("y ~ " + terms.replace("X", "impute(x)").replace("G", "impute(g)"), D)
    expected = s.lm("y ~ " + terms.replace("X", "x").replace("G", "g"), filled(D))
    assert_allclose(s.coef(fit), s.coef(expected))
    assert_allclose(s.predict(fit, D.iloc[:3]), s.fitted(expected).iloc[:3])
    assert_allclose(
        s.predict(fit, {"x": None, "g": None, "z": 0}), s.predict(expected, filled(D.iloc[[9]]).assign(z=0))
    )


@pytest.mark.parametrize(
    ("values", "fill"),
    [
        ([4.0, None, 1.0, 9.0], 4),
        (pd.array([1, None, 2, 3, 9], "Int64"), 2.5),
        (pd.array([1, None, 2, 9], "int64[pyarrow]"), 2),
        (pd.array([True, None, True, False], "boolean"), True),
        ([True, None, False], False),
        (["B", None, "a"], "a"),
        (pd.array(["b", None, "a", "b"], "string[pyarrow]"), "b"),
        (pd.Categorical(["a", None, "z"], ["unused", "z", "a"]), "z"),
    ],
)
def test_the_fill_is_the_median_or_the_first_of_the_commonest_levels(values, fill):
    assert column("impute(v)", values)[1] == fill


def test_the_fill_is_that_of_the_expression_within():
    codes = [1, None, 1, 4, 6, 8]
    assert column("impute(factor(v))", codes)[1] == "1"
    assert column("factor(impute(v))", codes)[1] == "4"
    assert_allclose(column("impute(log(v))", [1, None, 100])[1], np.log(10))
    assert column("impute(ifelse(v == 0, NA, v))", [0, 0, 0, 5, 7]) == [6, 6, 6, 5, 7]


def test_dates_stay_dates():
    days = pd.DataFrame({"day": pd.to_datetime(["2021-03-01", None, "2021-03-05", "2021-04-01"]), "y": [1, 2, 4, 3]})
    fit = s.lm("y ~ I(impute(day) - as.Date('2021-03-01'))", days)
    assert s.model_matrix(fit).iloc[:, 1].tolist() == [0, 4, 4, 31]
    assert_allclose(s.predict(fit, {"day": None}), s.predict(fit, {"day": datetime.date(2021, 3, 5)}))


def test_a_factor_keeps_its_order_and_its_contrasts():
    ranked = D.assign(g=pd.Categorical(D.g, list("cab"), ordered=True))
    for imputed, plain in (
        ("impute(g)", "g"),
        ("impute(C(g, sum))", "C(g, sum)"),
        ("I(impute(g) > 'a')", "I(g > 'a')"),
    ):
        fit = s.lm(f"y ~ {imputed}", ranked)
        assert_allclose(s.coef(fit), s.coef(s.lm(f"y ~ {plain}", filled(ranked))))
        assert_allclose(s.predict(fit, {"g": None}), s.predict(fit, {"g": "c"}))
    summed = s.lm("y ~ impute(g)", D, contrasts={"impute(g)": "contr.sum"})
    assert_allclose(s.coef(summed), s.coef(s.lm("y ~ C(g, sum)", filled(D))))


def test_an_indicator_still_sees_the_gaps():
    fit = s.lm("y ~ impute(x) + is.na(x)", D)
    assert_allclose(s.coef(fit), s.coef(s.lm("y ~ x + gap", filled(D).assign(gap=D.x.isna()))))


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({}, {"subset": "z > -1"}),
        ({"y": D.y.where(D.z > -1)}, {}),
        ({"z": D.z.where(D.z > -1)}, {}),
        ({}, {"weights": (D.z > -1) * 1.0}),
    ],
)
def test_a_row_that_the_fit_does_not_use_has_no_say(changes, options):
    used = D[D.z > -1]
    expected = s.coef(s.lm("y ~ x + g + z", filled(used, used)))
    data = D.assign(x=D.x.where(D.z > -1, 1e6), g=D.g.where(D.z > -1, "b"), **changes)
    assert_allclose(s.coef(s.lm("y ~ impute(x) + impute(g) + z", data, **options)), expected)


def test_a_row_that_the_subset_repeats_counts_each_time():
    fit = s.lm("y ~ impute(x)", {"x": [1, 5, 9, None], "y": [1, 2, 4, 3]}, subset="c(1, 1, 1, 2, 3, 4)")
    assert s.model_matrix(fit).iloc[-1, 1] == 1


def test_a_row_lost_to_the_transform_around_it_has_no_say():
    data = {"x": [-1, 1, 2, 4, 8, 16, None], "y": np.arange(7)}
    with pytest.warns(StatclfWarning, match="undefined") as caught:
        fit = s.lm("y ~ log2(impute(x))", data)
    assert len(caught) == 1 and s.model_matrix(fit).iloc[-1, 1] == 2


def test_an_undefined_value_is_filled_with_a_warning():
    with pytest.warns(StatclfWarning, match=r"log\(x\) is undefined \(NaN\) in row 0\. Those rows are filled"):
        fit = s.lm("y ~ impute(log(x))", {"x": [-1, 1, 2, 4, None], "y": np.arange(5)})
    with pytest.warns(StatclfWarning, match="undefined .* of the new data"):
        assert_allclose(s.predict(fit, {"x": -3}), s.predict(fit, {"x": 2}))


def test_a_column_may_be_removed_in_favour_of_its_imputed_form():
    assert s.nobs(s.lm("y ~ . - x + impute(x)", D[["y", "x", "z"]])) == N


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("impute(x) ~ z", {}, r"The response impute\(x\) cannot be imputed"),
        ("y ~ impute(x, mean)", {}, "takes one variable"),
        ("y ~ impute(x, what = 'mean')", {}, "takes one variable"),
        ("y ~ impute()", {}, "'x' is missing"),
        ("y ~ impute(cbind(x, z))", {}, "fills one column"),
        ("y ~ I(z + impute(3))", {}, "a value for each row"),
        ("y ~ Hmisc::impute(x)", {}, "Unknown function"),
        ("y ~ impute(x)", {"subset": "is.na(x)"}, r"In impute\(x\): .* missing in every row of the fit"),
        ("y ~ impute(x)", {"subset": "z > 99"}, "subset selects none"),
        ("y ~ z", {"subset": "impute(x) > 1"}, "cannot be used in subset"),
        ("y ~ z", {"weights": "impute(x)"}, "cannot be used in weights"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(StatclfError, match=message):
        s.lm(formula, D, **options)


def test_it_is_refused_where_there_is_no_fit():
    with pytest.raises(StatclfError, match="among the predictors of a model"):
        aggregate("y ~ impute(g)", D, np.mean)


def test_the_users_own_function_of_that_name_wins():
    fit = s.lm("y ~ impute(x, 0)", D, functions={"impute": lambda x, value: np.where(np.isnan(x), value, x)})
    assert_allclose(s.coef(fit), s.coef(s.lm("y ~ x", D.fillna({"x": 0}))))


@pytest.mark.parametrize("script", ["library(Hmisc)\n", "library(e1071)\n", ""])
def test_a_port_does_not_take_another_packages_function_for_it(script):
    with pytest.warns(StatclfWarning, match="not ported: .* has no function .*impute"):
        s.port(f"{script}fit <- lm(mpg ~ impute(wt), mtcars)\n")


@pytest.mark.parametrize("dtype", [object, float, "string", "boolean", "Int64", "category"])
def test_new_columns_that_are_all_missing_may_have_any_type(dtype):
    fit = s.lm("y ~ impute(x) + impute(g) + impute(up)", D.assign(up=D.z > -1))
    empty = pd.DataFrame({name: pd.Series([None, None], dtype=dtype) for name in ("x", "g", "up")})
    assert_allclose(s.predict(fit, empty), s.predict(fit, {"x": D.x.median(), "g": "c", "up": True}).item())


def test_new_rows_teach_it_nothing():
    fit = s.lm("y ~ impute(x) + impute(g)", D)
    new = pd.DataFrame({"x": [None, 99, 99], "g": pd.Categorical([None, "a", "a"])})
    assert_allclose(s.predict(fit, new).iloc[0], s.predict(fit, {"x": D.x.median(), "g": "c"}))
    with pytest.raises(StatclfError, match="was numeric in the fit, but is text"):
        s.predict(fit, {"x": [None, "high"], "g": ["a", "a"]})


def test_a_categorical_in_new_rows_leaves_the_fit_as_it_was():
    fit = s.lm("y ~ z", D)
    with pytest.raises(StatclfError, match="was numeric in the fit"):
        s.predict(fit, pd.DataFrame({"z": pd.Categorical([1, 2])}))
    assert_allclose(s.predict(fit, {"z": 1}), s.coef(fit).sum())


@pytest.mark.parametrize(
    ("model", "response", "options"),
    [
        (s.glm, "side", {"family": s.binomial}),
        (s.lda, "grade", {}),
        (s.qda, "side", {}),
        (s.naiveBayes, "side", {}),
        (s.multinom, "grade", {"trace": False}),
        (s.polr, "grade", {}),
        (s.knn_model, "y", {"k": 3}),
        (s.glmnet, "y", {"lambda_": 0.01}),
        (s.pcr, "y", {"ncomp": 2}),
    ],
)
def test_every_model_fills_and_remembers(model, response, options, tmp_path):
    fit = model(f"{response} ~ impute(x) + impute(g) + z", data=D, **options)
    expected = model(f"{response} ~ x + g + z", data=filled(D), **options)
    copies = [fit, pickle.loads(pickle.dumps(fit))]
    if model is not s.knn_model:
        s.save_model(fit, tmp_path / "model.json")
        copies.append(s.load_model(tmp_path / "model.json"))
    kind = {} if response == "y" else {"type": "prob"}
    for each in copies:
        assert_allclose(s.predict(each, D.iloc[:3], **kind), s.predict(expected, filled(D.iloc[:3]), **kind))


def test_a_file_holds_the_fills_and_no_other_value(tmp_path):
    data = D.assign(g=pd.Categorical(D.g.where(D.z > -1, "excluded"), ["unused", "excluded", *"abc"]))
    path = tmp_path / "model.json"
    for rows, options in ((data, {"subset": "z > -1"}), (data[D.z > -1], {})):
        s.save_model(s.lm("y ~ impute(x) + impute(g)", rows, **options), path)
        text = path.read_text()
        assert "excluded" not in text and "unused" not in text
        median = D.x[D.z > -1].median()
        assert json.dumps(median) in text
        assert not any(json.dumps(value) in text for value in D.x.dropna() if value != median)


def test_a_search_fills_from_the_rows_that_it_compares_models_on():
    data = D.assign(y=D.y + 2 * D.x.fillna(1), w=D.z.where(D.z > -1))
    with pytest.warns(StatclfWarning, match="step compares"):
        chosen = s.step(s.lm("y ~ 1", data), "~ impute(x) + w", k=8, trace=0)
    used = data.dropna(subset="w")
    assert_allclose(s.coef(chosen), s.coef(s.lm("y ~ x", filled(used, used))))
    fit = s.lm("y ~ impute(x) + w", data)
    assert_allclose(s.drop1(fit)["AIC"], s.drop1(s.lm("y ~ x + w", filled(used, used)))["AIC"])


def test_frames_of_other_libraries():
    expected = s.fitted(s.lm("y ~ x + g", filled(D)))
    pyarrow = pytest.importorskip("pyarrow")
    table = pyarrow.Table.from_pandas(D[["y", "x", "g"]])
    for data in (table, pytest.importorskip("polars").from_arrow(table)):
        assert_allclose(s.predict(s.lm("y ~ impute(x) + impute(g)", data), data), expected)


def test_a_dask_frame_can_be_predicted_but_not_fitted():
    partitions = pytest.importorskip("dask.dataframe").from_pandas(D, 3)
    with pytest.raises(StatclfError, match=r"In impute\(x\): .* Dask frame\. Give the value yourself"):
        s.lm("y ~ impute(x)", partitions)
    fit = s.lm("y ~ impute(x) + impute(g)", D)
    assert_allclose(s.predict(fit, partitions).compute(), s.fitted(fit))
