"""kable's tables, read back as a browser would read them."""

import pickle
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import StatclfError, kable, lm

CARS = s.data("mtcars")
TEXTS = [
    *("<b>", "a|b", "50%_x", "*x*", "_x_", "`x`", "a\\", "\\|", "\\\\*", "two\nlines", "[a](b)", "![a](b)", "&amp;"),
    *(
        "~^{}$#",
        "~~x~~",
        "007",
        "1e5",
        "1.50",
        "nan",
        "True",
        " Yes ",
        "</td>",
        "<!-- x",
        "< b>",
        "<1@a.b>",
        "---",
        "é表",
    ),
]


class Cells(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.rows = []
        self.tags = set()
        self.outside = ""
        self.within = False
        # Padding goes before entities are read, so that an escaped space stays.
        self.feed(re.sub(" +(?=</t[dh]>)", "", re.sub(r"(<t[dh]\b[^>]*>) +", r"\1", page)))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self.within = True
        elif tag == "br":
            self.handle_data("\n")

    def handle_endtag(self, tag):
        self.within = self.within and tag not in ("td", "th")

    def handle_data(self, data):
        if self.within:
            self.rows[-1][-1] += data
        else:
            self.outside += data


def cells(x, **options):
    return Cells(kable(x, "html", **options)).rows


def from_markdown(text):
    markdown_it = pytest.importorskip("markdown_it")
    return markdown_it.MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


def check_text_stays_text(text, format):
    frame = pd.DataFrame({text: [text, text]}, pd.Index([text, text], name=text))
    page = kable(frame, format, caption=text)
    read = Cells(page if format == "html" else from_markdown(page))
    assert read.rows == [[text if format == "html" else text.strip(" ")] * 2] * 3
    assert read.tags <= {"table", "caption", "thead", "tbody", "tr", "th", "td", "br", "p"}
    assert read.outside.strip().removeprefix("Table:").strip() == text.strip()


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_text_stays_text(format):
    rng = np.random.default_rng(1)
    alphabet = [*"\\`*_{}[]()<>#+-.!|&;~^$@:\"' a1\n"]
    for text in [*TEXTS, *("".join(rng.choice(alphabet, rng.integers(1, 8))) for _ in range(200))]:
        check_text_stays_text(text, format)


def test_latex_has_no_markup_of_the_users():
    frame = pd.DataFrame({"50%_x": ["a|b<>", "\\~^{}$#&", "a--b\nc"]}, ["[a]", "*", "007"])
    assert re.sub(" +", " ", kable(frame, "latex", caption="a_b\nc")).splitlines() == [
        r"\begin{table}",
        r"\caption{a\_b c}",
        r"\centering",
        r"\begin{tabular}{ll}",
        r"\hline",
        r" & 50\%\_x \\",
        r"\hline",
        r" {[}a{]} & a\textbar{}b\textless{}\textgreater{} \\",
        r" {*} & \textbackslash{}\textasciitilde{}\textasciicircum{}\{\}\$\#\& \\",
        r" 007 & \shortstack[l]{a-{}-b\\c} \\",
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]


def test_control_characters_are_spelt_out():
    assert cells(pd.Series(["\x01", "a\tb", "\x1b[1m"])) == [["x"], ["\\001"], ["a\\tb"], ["\\033[1m"]]


def test_a_fit_shows_its_table_of_coefficients():
    fit = s.lm("mpg ~ wt + I(2 * wt)", CARS)
    assert cells(fit) == [
        ["", "Estimate", "Std. Error", "t value", "Pr(>|t|)"],
        ["(Intercept)", "37.285", "1.8776", "19.858", "< 2.2e-16"],
        ["wt", "-5.344", "0.5591", "-9.559", "1.294e-10"],
        ["I(2 * wt)", "NA", "NA", "NA", "NA"],
    ]
    assert kable(fit) == kable(s.summary(fit), "pipe")
    assert cells(s.anova(fit))[-1] == ["Residuals", "30", "278.32", "9.2774", "", ""]


def test_small_numbers_do_not_become_zero():
    frame = pd.DataFrame({"p_value": [1e-30, 0.0004, 0.25], "estimate": [1e-9, 2e-9, np.nan]})
    assert cells(frame)[1:] == [["< 2.2e-16", "1e-09"], ["4e-04", "2e-09"], ["0.25", "NA"]]
    assert [row[0] for row in cells(frame, digits=3)[1:]] == ["< 0.001", "< 0.001", "0.250"]


def test_kable_lays_out_tables_and_summaries():
    am = CARS.am
    cyl = CARS.cyl
    assert cells(s.table(am, cyl)) == [["am / cyl", "4", "6", "8"], ["0", "3", "4", "12"], ["1", "8", "3", "2"]]
    assert cells(s.prop_table(s.table(am)), digits=2) == [["am", "Freq"], ["0", "0.59"], ["1", "0.41"]]
    assert cells(s.table(am, cyl, CARS.vs))[2] == ["1", "4", "0", "1"]
    assert cells(s.confusionMatrix(am, CARS.vs))[:2] == [["Prediction / Reference", "0", "1"], ["0", "12", "7"]]
    assert [row[0] for row in cells(s.summary(CARS.mpg))] == ["Min.", "10.40"]
    assert cells(s.summary(s.data("iris")))[3:5][0][3:] == ["Median: 1.300", "virginica: 50"]


def test_other_results_show_their_tidy_frames():
    assert cells(s.lda("am ~ wt", CARS)) == [["term", "estimate", "discriminant"], ["wt", "1.394", "LD1"]]
    assert cells(s.summary(s.multinom("gear ~ mpg", CARS)))[0][-2:] == ["p_value", "y_level"]
    assert cells(s.knn_model("mpg ~ wt", CARS)) == [["k", "n_predictors", "nobs"], ["5", "1", "32"]]


def test_fits_side_by_side():
    small = s.lm("mpg ~ wt", CARS)
    large = s.lm("mpg ~ hp + wt", CARS)
    assert Cells(kable([small, large], "html", 2)).rows[:6] == [
        ["", "small", "large"],
        ["(Intercept)", "37.29 (1.88)", "37.23 (1.60)"],
        ["wt", "-5.34 (0.56)", "-3.88 (0.63)"],
        ["hp", "", "-0.03 (0.01)"],
        ["Observations", "32", "32"],
        ["R-squared", "0.75", "0.83"],
    ]
    mixed = cells({"<a>": s.multinom("gear ~ mpg", CARS), 2: s.glmnet("mpg ~ wt + hp", data=CARS, lambda_=1)})
    assert mixed[0] == ["", "<a>", "2"]
    assert [row[0] for row in mixed[1:6]] == ["4: (Intercept)", "4: mpg", "5: (Intercept)", "5: mpg", "(Intercept)"]
    assert mixed[-1][0] == "AIC" and mixed[-1][2] == ""


def test_frames_of_every_type():
    frame = pd.DataFrame(
        {
            "flag": pd.array([True, None]),
            "count": pd.array([2**60 + 1, None]),
            "day": pd.to_datetime(["2020-01-02", None]),
            "level": pd.Categorical([1, None]),
            "size": [np.inf, 0.5],
        }
    )
    assert cells(frame)[1:] == [["TRUE", str(2**60 + 1), "2020-01-02", "1", "Inf"], ["NA"] * 4 + ["0.5"]]
    grouped = CARS.groupby(["am", "vs"]).agg({"mpg": ["min", "max"]})
    assert cells(grouped)[:2] == [["am", "vs", "mpg min", "mpg max"], ["0", "0", "10.4", "19.2"]]
    assert cells({"a": [1, 2]}) == [["a"], ["1"], ["2"]]
    assert cells(np.eye(2)) == [["", ""], ["1", "0"], ["0", "1"]]
    assert cells(frame.iloc[:0]) == Cells(from_markdown(kable(frame.iloc[:0]))).rows == [list(frame)]
    assert kable(frame.iloc[:0], "latex").startswith(r"\begin{tabular}{lrllr}")


def test_numbers_among_text_are_rounded():
    row = pd.Series({"metric": "error", "estimate": 1 / 3, "se": np.nan, "K": 3})
    for digits, third in (2, "0.33"), (None, "0.3333333"):
        cells = [line.split("|")[2].strip() for line in s.kable(row, digits=digits).splitlines()[2:]]
        assert cells == ["error", third, "NA", "3"]


def test_a_polars_series_is_a_column():
    column = pytest.importorskip("polars").Series("a", [1.26, 2])
    assert s.kable(column, digits=1) == s.kable({"a": [1.3, 2]})


def test_kable_takes_names_and_alignment():
    frame = CARS[["mpg", "wt"]].iloc[:1]
    assert cells(frame, col_names=["a", "b"], digits=[0, 1]) == [["", "a", "b"], ["Mazda RX4", "21", "2.6"]]
    assert cells(frame, col_names=["car", "a", "b"])[0] == ["car", "a", "b"]
    assert cells(frame, row_names=False)[1] == ["21", "2.62"]
    assert cells(frame.set_axis([1]), row_names=True)[1][0] == "1"
    assert kable(frame, "latex", align="cl").startswith(r"\begin{tabular}{lcl}")


def test_the_result_is_a_string():
    text = kable(CARS.head())
    assert isinstance(text, str) and repr(text) == text == pickle.loads(pickle.dumps(text))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: kable(fit, fit), r"kable\(\[fit1, fit2\]\)"),
        (lambda fit: kable(fit, "word"), "format must be one of"),
        (lambda fit: kable(fit, digits=[1, 2]), "2 values.*4 columns"),
        (lambda fit: kable(fit, digits=1.5), "digits"),
        (lambda fit: kable(fit, col_names="a"), "1 names.*4 columns"),
        (lambda fit: kable(fit, align="x"), "align"),
        (lambda fit: kable(fit, caption=1), "caption"),
        (lambda fit: kable([fit, CARS]), "no fit with estimates"),
        (lambda fit: kable([fit, s.regsubsets("mpg ~ wt + hp", CARS)]), "several models"),
        (lambda fit: kable([s.anova(fit)]), "no fit with estimates"),
        (lambda fit: kable([]), "no columns"),
        (lambda fit: kable("text"), "not this str"),
        (lambda fit: kable(pd.DataFrame()), "no columns"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call(s.lm("mpg ~ wt", CARS))


def test_only_a_name_that_says_so_makes_a_column_p_values():
    for name in ("p", "P", "P(default)", "p_valid", "top_value"):
        assert "<" not in kable(pd.DataFrame({name: [0, 0.5, 1]}), digits=2)
    for name in ("p_value", "p.value", "adj.p.val", "pvalues", "Pr(>F)", "Pr(Chi)"):
        assert "< 0.01" in kable(pd.DataFrame({name: [0, 0.5, 1]}), digits=2)


def test_two_coefficients_of_one_name_are_told_apart():
    data = CARS.rename(columns={"wt": "q1"}).assign(q=s.factor(CARS.am))
    both = lm("mpg ~ q + q1", data)
    lines = str(s.kable([both, lm("mpg ~ q1", data), s.summary(lm("mpg ~ q", data))], digits=2)).splitlines()
    assert any("-5.35" in line and "-5.34" in line and "7.24" not in line for line in lines)
    assert any("-0.02" in line and "7.24" in line for line in lines)
    with pytest.raises(StatclfError, match="2, 3 are all named"):
        s.confint(both, "q1")
