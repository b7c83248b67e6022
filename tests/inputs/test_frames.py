"""Polars frames, Arrow tables and dicts give what pandas gives."""

import datetime
import decimal
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import statclf as s
from statclf import StatclfError
from statclf.inputs import foreign
from statclf.inputs.foreign import is_dask
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.snapshots import snapshot

LEVELS = ["low", "mid", "High"]


def pandas_frame():
    rng = np.random.default_rng(7)
    x, z = rng.normal(size=(2, 90))
    return pd.DataFrame(
        {
            "y": np.where(x + rng.normal(size=90) > 0, "yes", "no"),
            "x": x,
            "z": z,
            "n": rng.integers(0, 9, 90),
            "flag": rng.random(90) < 0.5,
            "g": pd.Categorical(rng.choice(LEVELS, 90), LEVELS),
            "text": rng.choice(["b", "C", "a"], 90),
        }
    )


def as_polars(frame):
    def column(values):
        is_factor = isinstance(values.dtype, pd.CategoricalDtype)
        return pl.Series(values.tolist(), dtype=pl.Enum(list(values.cat.categories)) if is_factor else None)

    return pl.DataFrame({name: column(values) for name, values in frame.items()})


def as_arrow(frame):
    whole = pa.Table.from_pandas(frame, preserve_index=False)
    return pa.concat_tables([whole.slice(0, 40), whole.slice(40)])


FRAMES = {
    "polars": as_polars,
    "lazy": lambda frame: as_polars(frame).lazy(),
    "arrow": as_arrow,
    "batch": lambda frame: pa.RecordBatch.from_pandas(frame, preserve_index=False),
}
DICTS = {
    "dict of Series": lambda frame: as_polars(frame).to_dict(),
    "dict of arrays": lambda frame: {name: as_arrow(frame)[name] for name in frame},
}
COLUMNS = {
    "polars": lambda column: as_polars(column.to_frame())[column.name],
    "chunked": lambda column: as_arrow(column.to_frame())[column.name],
    "array": lambda column: pa.array(column),
}
D = pandas_frame()
X = D[["x", "z", "n"]]


def shown(action, *arguments):
    s.set_seed(1)
    result = action(*arguments)
    return result.to_csv() if isinstance(result, pd.DataFrame) else repr(result)


WITH_DATA = {
    "glm": lambda d: s.summary(s.glm("y ~ .", data=d, family="binomial")),
    "lm": lambda d: s.predict(s.lm("x ~ g * z + text", data=d, subset="n > 1", weights="n + 1"), d),
    "intercept": lambda d: s.predict(s.lm("x ~ 1", data=d), d),
    "lda": lambda d: s.predict(s.lda("g ~ x + text", data=d), d).posterior,
    "qda": lambda d: s.predict(s.qda("y ~ x + z", data=d), d).class_,
    "naiveBayes": lambda d: s.predict(s.naiveBayes("y ~ .", data=d), d, type="raw"),
    "multinom": lambda d: s.coef(s.multinom("g ~ x + flag", data=d)),
    "update": lambda d: s.coef(s.update(s.lm("x ~ z", data=d), ". ~ . + g")),
    "anova": lambda d: s.anova(s.lm("x ~ z + g", data=d)),
    "cross_validate": lambda d: s.cross_validate(s.lda("y ~ x + g", data=d)).predictions,
    "cv_glm": lambda d: s.cv_glm(d, s.glm("x ~ z + g", data=d), K=3).delta,
    "step": lambda d: s.coef(s.step(s.lm("x ~ z", data=d), scope="~ z + y + g", trace=0)),
    "regsubsets": lambda d: s.coef(s.regsubsets("x ~ .", data=d), 3),
    "boot": lambda d: s.boot(d, lambda e, i: s.coef(s.lm("x ~ g", data=s.rows(e, i))), 3).t,
    "model_matrix": lambda d: s.model_matrix("~ g + text + flag", d),
    "roc": lambda d: float(s.auc(s.roc("y ~ x", data=d))),
    "names": s.names,
}
WITH_FRAME = {
    "rows": lambda d: s.rows(d, s.sample(s.nrow(d), 5)),
    "head": s.head,
    "tail": lambda d: s.tail(d, [3, 2]),
    "summary": s.summary,
    "dim": s.dim,
    "na_omit": s.na_omit,
    "cbind": lambda d: s.cbind(d, one=1),
}
WITH_MATRIX = {
    "cor": s.cor,
    "scale": s.scale,
    "mean": s.mean,
    "prop_table": s.prop_table,
    "knn": lambda x: s.knn(x, x, D.y, k=3),
    "lda": lambda x: s.predict(s.lda(x, D.g), x).posterior,
    "qda": lambda x: s.predict(s.qda(x, D.g), x).posterior,
    "naiveBayes": lambda x: s.predict(s.naiveBayes(x, D.g), x, type="raw"),
    "cross_validate": lambda x: s.cross_validate(s.lda(x, D.g)).predictions,
    "regsubsets": lambda x: s.coef(s.regsubsets(x, D.x * D.z), 2),
    "glmnet": lambda x: s.predict(s.glmnet(x, D.x * D.z, lambda_=0.01), x),
}
WITH_COLUMNS = {
    "table": lambda c: s.table(c(D.g), c(D.text), c(D.flag)),
    "factor": lambda c: s.factor(c(D.text)).array,
    "levels": lambda c: s.levels(c(D.g)),
    "summary": lambda c: s.summary(c(D.g)),
    "contrasts": lambda c: s.contrasts(c(D.g)),
    "subset": lambda c: s.coef(s.lm("x ~ z", data=D, subset=c(D.flag), weights=c(D.n), offset=c(D.z))),
    "rows": lambda c: s.rows(c(D.g), c(D.flag)).array,
    "sample": lambda c: s.sample(c(D.text), 4).tolist(),
    "ifelse": lambda c: s.ifelse(c(D.flag), c(D.text), "none"),
    "cor": lambda c: s.cor(c(D.x), c(D.n)),
    "sd": lambda c: s.sd(c(D.x)),
    "cbind": lambda c: s.cbind(a=c(D.x), b=c(D.g)),
    "accuracy": lambda c: s.accuracy(c(D.g), truth=c(D.g[::-1].set_axis(D.index))),
    "confusionMatrix": lambda c: s.confusionMatrix(c(D.g), c(D.g[::-1].set_axis(D.index))),
    "auc": lambda c: float(s.auc(s.roc(c(D.y), c(D.x)))),
    "lda": lambda c: s.lda(X, c(D.g)).means,
    "folds": lambda c: s.cross_validate(s.lm("x ~ z", data=D), folds=c(D.g)).predictions,
    "bag_of_words": lambda c: s.bag_of_words(c(D.text)),
}


@pytest.mark.parametrize("kind", FRAMES | DICTS)
@pytest.mark.parametrize("verb", WITH_DATA)
def test_data_gives_what_pandas_gives(verb, kind):
    assert shown(WITH_DATA[verb], (FRAMES | DICTS)[kind](D)) == shown(WITH_DATA[verb], D)


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize("verb", WITH_FRAME)
def test_verbs_take_frames(verb, kind):
    assert shown(WITH_FRAME[verb], FRAMES[kind](D)) == shown(WITH_FRAME[verb], D)


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize("verb", WITH_MATRIX)
def test_a_frame_does_for_a_matrix(verb, kind):
    assert shown(WITH_MATRIX[verb], FRAMES[kind](X)) == shown(WITH_MATRIX[verb], X)


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("verb", WITH_COLUMNS)
def test_a_column_does_for_a_vector(verb, kind):
    assert shown(WITH_COLUMNS[verb], COLUMNS[kind]) == shown(WITH_COLUMNS[verb], lambda column: column)


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_null_and_nan_are_missing(make):
    columns = {
        "real": [1.5, None, np.nan],
        "whole": [2**60 + 1, None, 2**60],
        "flag": [True, None, False],
        "text": ["a", None, "NA"],
        "money": [decimal.Decimal("1.25"), None, decimal.Decimal("-3.50")],
        "day": [datetime.date(2024, 1, 2), None, datetime.date(2024, 1, 1)],
        "time": [datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC), None, None],
        "nothing": [None] * 3,
        "list": [[1, 2], None, [3, 4]],
        "struct": [{"a": 1}, None, {"a": 2}],
    }
    frame = as_data(make(columns), "data")
    assert frame.isna().sum().tolist() == [2, 1, 1, 1, 1, 1, 2, 3, 1, 1]
    assert frame.whole[0] == 2**60 + 1 and frame.money[[0, 2]].tolist() == [1.25, -3.5]
    assert frame.time[0] == columns["time"][0] and frame.list[2] == [3, 4]
    assert s.levels(s.factor(frame.day)).tolist() == ["2024-01-01", "2024-01-02"]
    assert s.table(frame.flag).labels[0] == s.table([True, False]).labels[0]


def test_a_polars_categorical_has_its_own_levels_sorted_as_text():
    other = pl.Series(["zebra", "c"], dtype=pl.Categorical)
    column = pl.Series(["c", "B", None, "a", "gone"], dtype=pl.Categorical).head(4)
    assert s.levels(column).tolist() == ["a", "B", "c"] and s.levels(other).tolist() == ["c", "zebra"]
    assert s.factor(column).cat.codes.tolist() == [2, 1, -1, 0]
    assert s.levels(column.slice(2, 1)).tolist() == []


def test_an_arrow_dictionary_keeps_its_order_across_chunks():
    def chunk(indices, entries):
        return pa.DictionaryArray.from_arrays(pa.array(indices, pa.uint8()), entries, ordered=True)

    column = pa.chunked_array([chunk([1, None, 0], ["z", "b", "unused"]), chunk([0, 1, 2, 3], ["a", None, "z", "a"])])
    factor = as_data({"g": column}, "data").g
    assert factor.cat.ordered and factor.cat.categories.tolist() == ["z", "b", "unused", "a"]
    assert factor.cat.codes.tolist() == [1, -1, 0, 3, -1, 0, 3]


@pytest.mark.parametrize("kind", FRAMES | DICTS)
def test_only_wanted_columns_are_converted(kind):
    data = (FRAMES | DICTS)[kind](D)
    assert column_names(data, "data") == list(D)
    pd.testing.assert_frame_equal(as_data(data, "data", ["g", "x", "absent"]), D[["x", "g"]])
    assert as_data(data, "data", []).shape == (90, 0)


@pytest.mark.parametrize("verb", ["cross_validate", "cv_glm", "step", "roc", "anova"])
def test_verbs_convert_no_unused_column(verb, monkeypatch):
    converted = []
    convert = foreign._values
    monkeypatch.setattr(foreign, "_values", lambda column: converted.append(column.name) or convert(column))
    WITH_DATA[verb](as_polars(D))
    assert "x" in converted and "text" not in converted


@pytest.mark.parametrize("kind", FRAMES | DICTS)
def test_a_matrix_of_any_library_is_filtered_and_validated(kind):
    make = (FRAMES | DICTS)[kind]
    assert s.filter_features(make(D[["x", "g"]]), D.y).scores.equals(s.filter_features(D[["x", "g"]], D.y).scores)
    assert shown(WITH_MATRIX["cross_validate"], make(X)) == shown(WITH_MATRIX["cross_validate"], X)


def test_a_lazy_frame_computes_only_what_is_wanted():
    lazy = pl.LazyFrame({"^a$": [1, 2], "b": ["x", "y"]}).with_columns(pl.col("b").cast(pl.Int64))
    assert column_names(lazy, "data") == ["^a$", "b"]
    assert as_data(lazy, "data", ["^a$"]).to_dict("list") == {"^a$": [1, 2]}


def test_a_dict_keeps_its_rows_whatever_is_wanted():
    data = {"one": 1, "labelled": pd.Series([1, 2], ["a", "b"]), "matrix": np.eye(2)}
    assert as_data(data, "data", ["one"]).one.to_dict() == {"a": 1, "b": 1}
    with pytest.raises(StatclfError, match="lengths differ"):
        as_data({"a": [1, 2], "b": [1]}, "data", ["a"])


@pytest.mark.parametrize("verb", ["cross_validate", "step", "boot", "cv_glm"])
@pytest.mark.parametrize("unused", [np.ones((90, 2)), [[1, 2]] * 90, [[1], [2, 3]] * 45], ids=range(3))
def test_an_unused_matrix_in_a_dict_does_no_harm(verb, unused):
    assert shown(WITH_DATA[verb], dict(D.items()) | {"unused": unused}) == shown(WITH_DATA[verb], D)


def test_pandas_is_taken_as_it_is():
    assert as_data(D, "data", ["x"]) is D


@pytest.mark.parametrize("make", [lambda table: table, pl.from_arrow])
def test_row_labels_stored_by_pandas_are_no_predictor(make):
    cars = s.data("mtcars")
    fit = s.lm("mpg ~ .", data=make(pa.Table.from_pandas(cars)))
    pd.testing.assert_series_equal(s.fitted(fit), s.fitted(s.lm("mpg ~ .", data=cars)))


@pytest.mark.parametrize("formula", ["x ~ z", "x ~ .", "z ~ n"])
@pytest.mark.parametrize("kind", ["pandas", "arrow"])
def test_a_duplicate_name_is_refused_only_where_it_is_used(kind, formula):
    names = ["x", "z", "n", "z"]
    data = D[names] if kind == "pandas" else pa.table([pa.array(D[name]) for name in names], names)
    with pytest.raises(StatclfError, match="2 columns named 'z'"):
        s.lm(formula, data=data)
    assert s.coef(s.lm("x ~ n", data=data)).equals(s.coef(s.lm("x ~ n", data=D)))


def test_a_snapshot_is_out_of_reach(tmp_path):
    frame = pl.DataFrame({"x": [1.0, 2.0]})
    path = tmp_path / "x.csv"
    frame.write_csv(path)
    kept = [snapshot(frame), snapshot(pl.scan_csv(path))]
    frame[0, "x"] = 9.0
    frame.write_csv(path)
    assert [as_data(each, "data").x.tolist() for each in kept] == [[1, 2], [1, 2]]


@pytest.mark.parametrize("verb", [s.head, s.na_omit, s.cbind, s.scale])
def test_results_can_be_changed_and_the_input_is_not(verb):
    frame = pl.DataFrame({"x": [1.0, 2.0]})
    result = verb(frame)
    result.iloc[0, 0] = 9
    assert frame["x"].to_list() == [1, 2]


def test_dask_is_refused_where_rows_must_be_in_memory():
    import dask.dataframe as dd

    frame = dd.from_pandas(X, npartitions=2)
    assert is_dask(frame) and not is_dask(X)
    with pytest.raises(StatclfError, match=r"is a Dask frame.*\.compute\(\)"):
        as_data(frame, "data")


def test_polars_needs_no_pyarrow():
    code = """
import sys
class Absent:
    def find_spec(name, path, target=None):
        if name == "pyarrow":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
import polars as pl, statclf as s
g = list("ababab")
d = pl.DataFrame({"y": [1, 2, 3, 4, 5, None], "t": g, "c": pl.Series(g, dtype=pl.Categorical),
                  "e": pl.Series(g, dtype=pl.Enum(["b", "a"])), "l": [[1]] * 6})
print(*(s.coef(s.lm(f"y ~ {x}", data=d.lazy())).index[1] for x in "tce"), s.nrow(s.na_omit(d)))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "tb cb ea 5\n"
