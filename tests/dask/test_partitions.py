"""A fit to a Dask frame equals the fit in memory: its numbers, printout, warnings and errors."""

import pickle
import warnings

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from partitions import assert_same, example, in_pieces, outcome

import statclf
from statclf import (
    StatclfError,
    StatclfWarning,
    anova,
    binomial,
    coef,
    confint,
    cross_validate,
    cv_glm,
    drop1,
    fitted,
    glm,
    glmnet,
    hatvalues,
    knn_model,
    lda,
    lm,
    model_matrix,
    multinom,
    naiveBayes,
    options,
    poisson,
    predict,
    qda,
    residuals,
    step,
    summary,
    update,
)

D = example()
FUNCTIONS = {"cube": np.vectorize(lambda x: x**3)}
CALLS = [
    (lm, "y ~ x + g", {}),
    (lm, "y ~ poly(x, 3) + scale(z) + g * z", {"weights": "w", "subset": "x > -1.5"}),
    (lm, "scale(y) ~ poly(x, z, degree = 2) + I((z - mean(z)) / sd(z) * max(x))", {}),
    (lm, "y ~ gappy + o + flag + offset(x)", {"na_action": "na.exclude"}),
    (lm, "y ~ factor(count > 1) + cut(x, 3) + relevel(g, 'c') + C(o, contr.sum) + as.numeric(o)", {}),
    (lm, "y ~ ns(x, knots = c(-0.5, 0.5)) + bs(z) + interaction(g, flag, drop = TRUE)", {}),
    (lm, "y ~ cube(x) + I(g > 'b') + I(g %in% c('a', 'B')) + log(z)", {"functions": FUNCTIONS}),
    (lm, "y ~ year + I(year^2) + I(year^3) + many + I(2 * year)", {}),
    (lm, "y ~ . - answer - day - many - kind", {"contrasts": {"g": "contr.helmert"}}),
    (glm, "answer ~ x + z + g", {"family": binomial}),
    (glm, "flag ~ x + many", {"family": binomial("probit"), "weights": "count"}),
    (glm, "cbind(count, 9 - count) ~ x + factor(year %% 3)", {"family": binomial, "weights": "round(w)"}),
    (glm, "count ~ x + g", {"family": poisson, "offset": "log(w + 1)"}),
    (glm, "exp(y / 4) ~ x + o", {"family": "Gamma"}),
    (glm, "I(kind != 'low') ~ x", {"family": binomial}),
    (glm, "I(x > 0) ~ x + z", {"family": binomial}),
    (glm, "I(flag | g == 'c') ~ x + g", {"family": binomial}),
    (glm, "I(flag | g == 'c') ~ x + g", {"family": binomial, "method": "firth"}),
    (glm, "flag ~ x", {"family": binomial("log")}),
    (glm, "count ~ 0 + w + x", {"family": poisson("identity"), "subset": "w > abs(x)", "offset": "-w"}),
    (lda, "kind ~ x + z + g", {}),
    (lda, "count ~ x + gappy + I(x + 1e-3 * z)", {"na_action": "na.exclude"}),
    (qda, "kind ~ x + scale(z)", {"prior": [0.2, 0.3, 0.5]}),
    (naiveBayes, "kind ~ x + gappy + g + o + flag", {"laplace": 1}),
    (naiveBayes, "g ~ x + kind", {"subset": "g != 'c'"}),
    (multinom, "kind ~ x + g", {"weights": "w"}),
    (multinom, "cbind(count, w, 1) ~ x", {"decay": 0.1}),
    (multinom, "ifelse(x > 1, 'far', kind) ~ x", {}),
]


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize(("model", "formula", "arguments"), CALLS, ids=[call[1] for call in CALLS])
def test_a_fit_equals_the_one_in_memory(model, formula, arguments):
    assert_same(*(outcome(lambda data=data: model(formula, data=data, **arguments)) for data in (in_pieces(D), D)))


def changed(column, rows, value):
    values = D[column].astype(object if isinstance(value, str) else float)
    values.iloc[rows] = value
    return D.assign(**{column: values})


FAULTS = [
    (lm, "y ~ x", changed("x", [250, 290], np.inf), {}),
    (lm, "y ~ z + x", changed("x", [3], np.inf).assign(z=changed("z", [299], -np.inf).z), {}),
    (lm, "y ~ poly(x, 2)", changed("x", [250], np.inf), {}),
    (lm, "y ~ x", changed("w", [120, 280], -2.0), {"weights": "w"}),
    (lm, "y ~ x", D, {"weights": "0 * w"}),
    (lm, "y ~ x", changed("x", [140], np.nan), {"na_action": "na.fail"}),
    (lm, "y ~ x + z", D.assign(z=np.nan), {}),
    (lm, "y ~ x", D, {"subset": "x > 100"}),
    (lm, "y ~ x", D.iloc[:0], {}),
    (lm, "y ~ xx", D, {}),
    (lm, "y ~ lg(x)", D, {}),
    (lm, "y ~ g", D, {"subset": "g == 'a'"}),
    (lm, "y ~ scale(x)", D.assign(x=1.0), {}),
    (lm, "y ~ poly(flag, 2)", D, {}),
    (lm, "y ~ I(gappy - mean(gappy))", D, {}),
    (lm, "y ~ as.numeric(text)", D.assign(text=["1"] * 200 + ["one"] + ["2"] * 99), {}),
    (lm, "y ~ text", D.assign(text=pd.Series([1] * 100 + ["one"] * 200, D.index, object)), {}),
    (lm, "g ~ x", D, {}),
    (glm, "count ~ x", changed("count", [210], -1.0), {"family": poisson}),
    (glm, "I(flag + 1) ~ x", D, {"family": binomial}),
    (glm, "cbind(count, 3 - count) ~ x", D, {"family": binomial}),
    (glm, "g ~ x", D, {"family": binomial, "subset": "g == 'a'"}),
    (lda, "kind ~ x + k", D.assign(k=pd.factorize(D.kind)[0]), {}),
    (qda, "many ~ x + z + poly(w, 15)", D, {}),
    (multinom, "cbind(count, x) ~ z", D, {}),
    (naiveBayes, "kind ~ x * z", D, {}),
]


@pytest.mark.parametrize(("model", "formula", "data", "arguments"), FAULTS, ids=[fault[1] for fault in FAULTS])
def test_bad_input_gives_the_same_error(model, formula, data, arguments):
    messages = []
    for given in (data, in_pieces(data)):
        with pytest.raises(StatclfError) as error:
            model(formula, data=given, **arguments)
        messages.append(str(error.value))
    assert messages[0] == messages[1]


@pytest.mark.parametrize(
    ("term", "named"),
    [
        ("I(x - median(x))", r"median\(x\)"),
        ("cut(x, quantile(x))", r"quantile\(x\)"),
        ("ns(x, 3)", r"ns\(x, 3\)"),
        ("bs(x, df = 5)", r"bs\(x, df = 5\)"),
        ("I(count %in% year)", "count %in% year"),
        ("I(x / sum(x, 1))", r"sum\(x, 1\)"),
        ("centre(x)", r"centre\(x\)"),
        ("rank(x)", r"rank\(x\)"),
        ("running(x)", r"running\(x\)"),
    ],
)
def test_a_transform_that_cannot_be_exact_is_refused_by_name(term, named):
    functions = {"centre": lambda x: x - x.mean(), "rank": lambda x: x.argsort().argsort(), "running": np.cumsum}
    with pytest.raises(StatclfError, match=f"{named}.* cannot be exact across the partitions"):
        lm(f"y ~ {term}", in_pieces(D), functions=functions)


def test_new_rows_are_not_predicted_by_a_function_of_their_neighbours():
    fit = lm("y ~ centre(x)", D, functions={"centre": lambda x: x - x.mean()})
    with pytest.raises(StatclfError, match=r"centre\(x\) gives each row a value that depends"):
        predict(fit, in_pieces(D)).compute()


def test_results_for_each_row_are_lazy():
    reads = []
    data = in_pieces(D).map_partitions(lambda part: reads.append(1) or part, meta=D.iloc[:0])
    fit = glm("answer ~ x + g", binomial, data)
    scores = lda("kind ~ x + z", data)
    report = summary(fit)
    reads.clear()
    lazy = [fitted(fit), residuals(fit), predict(fit), predict(fit, data, se_fit=True).se_fit, fit.y, fit["residuals"]]
    lazy += [report.deviance_resid, model_matrix(fit), predict(scores).class_, predict(lm("y ~ x", D), data)]
    assert "Dask" in repr(predict(scores)) and "Residuals:" not in repr(report)
    assert all(isinstance(each, dd.Series | dd.DataFrame) for each in lazy) and not reads


@pytest.mark.parametrize(
    "verb",
    [
        lambda fit, data: predict(fit, data, interval="prediction", weights=2),
        lambda fit, data: predict(fit, data, se_fit=True, interval="confidence").se_fit,
        lambda fit, data: predict(fit, data, type="terms"),
        lambda fit, data: residuals(fit, "partial"),
        lambda fit, data: model_matrix(fit, data),
        lambda fit, data: fit.weights,
        lambda fit, data: repr(anova(fit)) + repr(anova(glm("answer ~ z + g", binomial, data))),
        lambda fit, data: confint(update(fit, ". ~ . + z")),
        lambda fit, data: confint(glm("answer ~ x", binomial, data), "x"),
        lambda fit, data: lda("kind ~ x + z", data, CV=True).posterior,
        lambda fit, data: qda("kind ~ x + z", data, CV=True).class_,
        lambda fit, data: lda("kind ~ x + z", data).discriminants(),
        lambda fit, data: predict(naiveBayes("kind ~ x + gappy", data), type="raw"),
        lambda fit, data: residuals(multinom("kind ~ x", data)),
    ],
)
def test_other_verbs_agree(verb):
    assert_same(*(verb(lm("y ~ x + g + gappy", data, weights="w"), data) for data in (in_pieces(D), D)))


def test_predictions_pair_with_the_frame_even_where_labels_repeat():
    frame = D.set_axis(np.arange(len(D)) % 7)
    data = in_pieces(frame)
    fit = lda("kind ~ x + z", data)
    assert (predict(fit, data).class_ == data.kind).sum().compute() == (predict(fit, frame).class_ == frame.kind).sum()


def test_dask_series_serve_as_vectors():
    ours, theirs = (
        glm("count ~ x", poisson, data, weights=data.w, subset=data.z > 0, offset=data.z / 9)
        for data in (in_pieces(D), D)
    )
    assert_same(coef(ours), coef(theirs))
    assert_same(fitted(ours), fitted(theirs))
    with pytest.raises(StatclfError, match="given as an array"):
        predict(ours, in_pieces(D))


@pytest.mark.parametrize("given", [{"weights": D.w}, {"subset": "1:100"}, {"subset": (D.x > 0).to_numpy()}])
def test_vectors_in_memory_are_refused(given):
    with pytest.raises(StatclfError, match="must be an expression in its columns"):
        lm("y ~ x", in_pieces(D), **given)


@pytest.mark.parametrize(
    "weights",
    [
        lambda data: in_pieces(D).w,
        lambda data: data.w.persist(),
        lambda data: data.w.repartition(npartitions=2),
        lambda data: data.w[data.x > 0],
        lambda data: data.w.map_partitions(lambda part: part.iloc[::-1]),
    ],
)
def test_a_series_must_follow_the_rows_of_the_frame(weights):
    data = in_pieces(D)
    with pytest.raises(StatclfError, match="weights must be computed row by row from this very Dask frame"):
        lm("y ~ x", data, weights=weights(data))


def test_names_need_no_pass():
    assert statclf.names(in_pieces(D)).tolist() == list(D)


def test_a_shuffled_frame_keeps_its_series_beside_its_rows():
    data = in_pieces(D).set_index("year")
    assert_same(coef(lm("y ~ x", data, weights=data.w)), coef(lm("y ~ x", D, weights=D.w)))


@pytest.mark.parametrize(
    "verb",
    [
        *(getattr(statclf, name) for name in ("dim", "cbind", "cor", "mean", "scale", "head", "na_omit", "summary")),
        lambda data: statclf.levels(data.x.astype("category")),
        lambda data: statclf.roc(data.x > 0, data.z),
        lambda data: lm("y ~ x", {"y": data.z, "x": data.x}),
        lambda data: lm("y ~ x", D, weights=data.x**2),
    ],
)
def test_dask_columns_are_never_computed_one_by_one(verb):
    with pytest.raises(StatclfError, match=r"Dask frame or column.*compute\(\)"):
        verb(in_pieces(D)[["x", "z"]])


@pytest.mark.parametrize(
    ("column", "function"),
    [
        ("rare", lambda x: np.where(np.isnan(x), np.nanmean(x), x)),
        ("part", lambda x: x - x.mean()),
        ("part", lambda x: x / x.max()),
        ("x", np.gradient),
    ],
)
def test_a_function_of_other_rows_is_found_out(column, function):
    frame = D.assign(rare=D.x.mask(D.index == 20), part=np.repeat([1.0, 2, 3], 100))
    with pytest.raises(StatclfError, match=rf"f\({column}\) cannot be exact"):
        lm(f"y ~ f({column})", in_pieces(frame, [100, 200]), functions={"f": function})


@pytest.mark.parametrize("term", ["ifelse(g == 'a', x, z > 0)", "ifelse(g == 'c', 'new', year %% 2)"])
def test_ifelse_has_one_kind_whichever_branch_some_rows_take(term):
    ours, theirs = (lm(f"y ~ {term}", data) for data in (in_pieces(D), D))
    assert_same(coef(ours), coef(theirs))
    assert_same(predict(theirs, D[100:110]), fitted(theirs)[100:110])


@pytest.mark.parametrize(
    "verb",
    [
        hatvalues,
        step,
        drop1,
        cross_validate,
        lambda fit: anova(fit, fit),
        lambda fit: anova(fit, test="Rao"),
        lambda fit: cv_glm(in_pieces(D), fit),
    ]
    + [lambda fit: glmnet("y ~ x + z", data=in_pieces(D)), lambda fit: knn_model("kind ~ x", in_pieces(D))],
)
def test_what_needs_the_rows_in_memory_says_so(verb):
    with pytest.raises(StatclfError, match=r"Dask frame.*compute\(\)"):
        verb(glm("answer ~ x + g", binomial, in_pieces(D)))


def test_parquet_files_give_their_categories_in_order(tmp_path):
    in_pieces(D, [50, 200]).to_parquet(tmp_path)
    data = dd.read_parquet(tmp_path)
    ours, theirs = (glm("answer ~ o + g + x", binomial, each, weights=each.w.round()) for each in (data, D))
    assert_same(coef(ours), coef(theirs))


def test_categories_that_each_partition_finds_are_sorted_as_in_one_frame():
    frame = D.sort_values("g", ascending=False)
    assert_same(*(coef(lm("y ~ g", data.astype({"g": "category"}))) for data in (in_pieces(frame), frame)))


def test_a_column_may_be_all_missing_in_a_partition():
    frame = D.assign(g=pd.Series([None] * 100 + D.g.tolist()[100:], D.index, object))
    ours, theirs = (outcome(lambda data=data: lm("y ~ C(g) + x", data)) for data in (in_pieces(frame), frame))
    # Both warn of the dropped rows, but only in memory is `impute` the cure.
    for seen in (ours, theirs):
        seen["warnings"] = [text.partition("To keep")[0] for text in seen["warnings"]]
    assert_same(ours, theirs)


def test_the_users_collation_holds_in_a_result_computed_later():
    options(collate="C")
    ours, theirs = (fitted(lm("y ~ I(g > 'a')", data)) for data in (in_pieces(D), D))
    options(collate="en")
    assert_same(ours, theirs)


def test_data_that_changes_between_passes_is_refused():
    passes = []
    data = in_pieces(D, []).map_partitions(lambda part: passes.append(1) or part[len(passes) :], meta=D.iloc[:0])
    with pytest.raises(StatclfError, match="changed between two passes"):
        lm("y ~ x", data)


def test_a_fit_pickles_and_does_not_follow_later_changes_to_the_frame():
    data = in_pieces(D)
    fit = glm("answer ~ x + g", binomial, data)
    data["x"] = 0.0
    expected = glm("answer ~ x + g", binomial, D)
    assert_same(residuals(pickle.loads(pickle.dumps(fit))), residuals(expected))
    assert_same(coef(update(fit, ". ~ x")), coef(update(expected, ". ~ x")))


@pytest.mark.parametrize("seed", range(4))
def test_any_cuts_give_the_same_fit_on_the_local_scheduler(seed):
    cuts = np.sort(np.random.default_rng(seed).integers(0, len(D), 12))
    with dask.config.set(scheduler=None), warnings.catch_warnings(action="ignore", category=StatclfWarning):
        ours, theirs = (multinom("kind ~ poly(x, 2) + g + gappy", data) for data in (in_pieces(D, cuts), D))
    assert_same(ours.vcov(), theirs.vcov())
