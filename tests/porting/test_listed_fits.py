"""R has no `summary` or `fitted` for some fits, and a port prints what R prints there."""

import pytest

from statclf import port

FIT = "fit <- MASS::lda(Species ~ Sepal.Width, iris)\n"


def printed(script, capsys):
    exec(str(port(text=script)), {})
    return capsys.readouterr().out


@pytest.mark.parametrize(
    "statement",
    [
        "summary(fit)",
        "lapply(list(fit), summary)",
        "for (each in list(1, fit)) print(summary(each))",
        "show <- function(x) summary(x)\nshow(1)\nshow(fit)",
        'do.call("summary", list(fit))',
    ],
)
def test_the_summary_lists_the_entries(statement, capsys):
    assert "xlevels 0      -none- list" in printed(FIT + statement, capsys)


def test_the_fitted_values_are_null(capsys):
    assert printed(FIT + "fitted(fit)\nlength(fitted(lm(mpg ~ wt, mtcars)))", capsys) == "NULL\n[1] 32\n"


def test_other_summaries_stay_plain():
    assert "like_r" not in str(port(text="summary(iris)\nsummary(lm(mpg ~ wt, mtcars))\nlapply(list(1, 'a'), summary)"))
