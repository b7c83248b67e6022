"""A saved file names no row that the fit excluded, holds what `env` gave, and replaces no file that it should not."""

import numpy as np
import pandas as pd
import pytest

import statclf as s

pytestmark = pytest.mark.filterwarnings("ignore::statclf.errors.StatclfWarning")

RNG = np.random.default_rng(3)
SITES = np.repeat(["east", "SECRET1", "north", "SECRET2", "west"], 24)
D = pd.DataFrame(
    {
        "site": SITES,
        "listed": pd.Categorical(SITES),
        "ranked": pd.Categorical(SITES, pd.unique(SITES), ordered=True),
        "code": np.repeat([11, 987651, 12, 987652, 13], 24),
        "arm": np.tile(["a", "b"], 60),
        "x": RNG.normal(size=120),
        "y": RNG.normal(size=120),
        "consent": ~np.char.startswith(SITES, "SECRET"),
    }
)
KEPT = D[D.consent]
EXCLUSIONS = {
    "text": (D, {"subset": "!(site %in% c('SECRET1', 'SECRET2'))"}),
    "mask": (D, {"subset": D.consent}),
    "env": (D, {"subset": "site != one & site != two", "env": {"one": "SECRET1", "two": "SECRET2"}}),
    "gaps": (D.assign(x=D.x.where(D.consent)), {}),
}
TERMS = [
    "site",
    "listed",
    "factor(code)",
    "as.numeric(factor(site))",
    "as.numeric(factor(code))",
    "as.integer(listed)",
    "interaction(site, arm)",
    "interaction(arm, listed, drop = TRUE)",
    "as.numeric(interaction(arm, code))",
    "relevel(factor(site), ref = 'west')",
    "C(site, sum)",
    "I(listed == 'east')",
    "I(ranked > 'north')",
    "listed + I(listed == 'east'):y",
    "factor(ifelse(arm == 'a', site, 'other'))",
]


def reloaded(fit, path, **options):
    s.save_model(fit, path, **options)
    text = path.read_text()
    assert "SECRET" not in text and '"98765' not in text and "987651," not in text
    return s.load_model(path)


@pytest.mark.parametrize("exclusion", EXCLUSIONS)
@pytest.mark.parametrize("term", TERMS)
def test_no_excluded_level_is_saved(term, exclusion, tmp_path):
    data, options = EXCLUSIONS[exclusion]
    fit = s.lm(f"x ~ {term}", data, **options)
    model = reloaded(fit, tmp_path / "fit.json")
    pd.testing.assert_series_equal(s.predict(model, KEPT), s.predict(fit, KEPT))
    assert ("subset = <subset>" in repr(model)) == ("subset" in options)


def test_a_fit_to_partitions_predicts_alike_without_its_excluded_levels(tmp_path):
    parts = pytest.importorskip("dask.dataframe").from_pandas(D, npartitions=5)
    fit = s.lm("y ~ as.numeric(factor(site)) + I(listed == 'east')", parts, subset="consent")
    pd.testing.assert_series_equal(s.predict(reloaded(fit, tmp_path / "fit.json"), KEPT), s.predict(fit, KEPT))


@pytest.mark.parametrize("term", ["listed", "factor(site)", "ranked"])
def test_the_tables_of_naive_bayes_name_no_excluded_level(term, tmp_path):
    fit = s.naiveBayes(f"arm ~ x + {term}", D, laplace=1, subset="consent")
    model = reloaded(fit, tmp_path / "fit.json")
    pd.testing.assert_frame_equal(s.predict(model, KEPT, type="prob"), s.predict(fit, KEPT, type="prob"))


@pytest.mark.parametrize("name", ["lda", "qda", "multinom", "polr", "naiveBayes", "knn_model", "glm"])
def test_an_excluded_level_is_not_saved_as_a_class_of_the_response(name, tmp_path):
    options = {"family": s.binomial, "subset": "consent & site != 'west'"} if name == "glm" else {"subset": "consent"}
    fit = getattr(s, name)("ordered(site) ~ x", data=D, **options)
    model = reloaded(fit, tmp_path / "fit.json", **({"include_data": True} if name == "knn_model" else {}))
    chances = s.predict(model, KEPT, type="prob")
    np.testing.assert_array_equal(chances, s.predict(fit, KEPT, type="prob")[chances.columns])
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_a_withheld_level_is_new_to_the_loaded_model_but_an_empty_band_is_not(tmp_path):
    model = reloaded(s.lm("y ~ as.numeric(factor(site))", D, subset="consent"), tmp_path / "fit.json")
    with pytest.raises(s.StatclfError, match="new level"):
        s.predict(model, {"site": "SECRET1"})
    fit = s.lm("y ~ as.numeric(cut(x, c(-9, 0, 1, 9)))", D, subset="x < 1")
    assert s.predict(reloaded(fit, tmp_path / "fit.json"), {"x": 2}).equals(s.predict(fit, {"x": 2}))


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("I(site == given)", "east"),
        ("I(site %in% given)", ["east", "west", None]),
        ("I(site %in% given)", pd.Series(["east", "west"], dtype="category")),
        ("factor(site, levels = given)", ["west", "east", "north"]),
        ("poly(x, 2, raw = given)", True),
    ],
)
def test_any_value_of_env_is_saved(term, value, tmp_path):
    rows = KEPT[["x", "y", "site"]]
    fit = s.lm(f"y ~ {term}", rows, env={"given": value})
    model = reloaded(fit, tmp_path / "first.json")
    pd.testing.assert_series_equal(s.predict(model, rows), s.predict(fit, rows))
    s.save_model(model, tmp_path / "second.json")
    assert (tmp_path / "first.json").read_text() == (tmp_path / "second.json").read_text()


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "fit.json"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(s.StatclfError, match="read-only"):
        s.save_model(s.lm("y ~ x", D), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_bands_beside_a_column_of_names_do_not_save_them(tmp_path):
    fit = s.lm("y ~ factor(ifelse(x > 0, site, as.character(cut(x, 2))))", D, subset="consent")
    s.save_model(fit, tmp_path / "fit.json")
    assert "SECRET" not in (tmp_path / "fit.json").read_text()
    assert s.predict(s.load_model(tmp_path / "fit.json"), KEPT).equals(s.predict(fit, KEPT))
