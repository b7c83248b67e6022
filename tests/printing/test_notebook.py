"""What IPython's display formatters, which Jupyter uses, make of results."""

import textwrap

import pytest

import statclf as s

formatters = pytest.importorskip("IPython.core.formatters")

CARS = s.data("mtcars")
LM = s.lm("mpg ~ wt + hp", CARS)
GLM = s.glm("am ~ wt", s.binomial, CARS)
RESULTS = {
    "lm": lambda: LM,
    "glm": lambda: GLM,
    "lm summary": lambda: s.summary(LM),
    "glm summary": lambda: s.summary(GLM),
    "prediction": lambda: s.predict(LM, se_fit=True),
    "lda": lambda: s.lda("cyl ~ wt + hp", CARS),
    "naiveBayes": lambda: s.naiveBayes("cyl ~ wt", CARS),
    "regsubsets": lambda: s.summary(s.regsubsets("mpg ~ wt + hp", CARS)),
    "filter": lambda: s.filter_features("mpg ~ wt + hp", data=CARS, top=1),
    "anova": lambda: s.anova(LM),
    "table": lambda: s.table(CARS.am, CARS.cyl),
    "column summary": lambda: s.summary(CARS.mpg),
    "frame summary": lambda: s.summary(CARS),
    "confusion": lambda: s.confusionMatrix(CARS.am, CARS.vs),
    "comparison": lambda: s.cross_validate({"a": LM, "b": LM}, "loo"),
}


def shown(value):
    return formatters.DisplayFormatter().format(value)[0]


@pytest.mark.parametrize("name", RESULTS)
def test_a_printout_is_plain_text_with_its_own_layout(name):
    result = RESULTS[name]()
    assert shown(result) == {"text/plain": repr(result).removesuffix("\n")}


@pytest.mark.parametrize("name", RESULTS)
def test_lines_move_together_inside_a_container(name):
    result = RESULTS[name]()
    lines = shown({"a long key": result})["text/plain"].removesuffix("}").splitlines()
    assert lines[0].rstrip() == "{'a long key':"
    expected = textwrap.indent(repr(result).expandtabs(), " ").strip("\n").splitlines()
    assert [line.rstrip() for line in lines[1:] if line.strip()] == [line.rstrip() for line in expected if line.strip()]


def test_numbers_and_strings_keep_their_printouts():
    for value in (s.logLik(LM), s.formula(s.lm("mpg ~ .", CARS)), s.auc(s.roc(CARS.am, CARS.wt)), LM.call, LM.terms):
        assert shown(value) == {"text/plain": repr(value)}


def test_kable_is_drawn_unless_it_is_latex():
    markdown, html, latex = (s.kable(LM, format) for format in ("markdown", "html", "latex"))
    assert shown(markdown)["text/markdown"] == shown(markdown)["text/plain"] == markdown
    assert html in shown(markdown)["text/html"] and html in shown(html)["text/html"]
    assert shown(latex) == {"text/plain": latex}
