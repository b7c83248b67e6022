"""Ports of the calls of gbm, whose numbers are not R's and so have no transcript."""

import pytest

from statclf import port

FIT = 'library(gbm)\nfit <- gbm(mpg ~ wt + hp, "gaussian", mtcars, n.minobsinnode = 3, n.trees = 3)\n'


def test_the_fit_and_what_comes_of_it_are_said_to_differ():
    fitting, printing = port(FIT + "mean(predict(fit, mtcars, 3))").split("fit = gbm(")
    assert "later draws" in fitting
    assert "# Differs from R" in printing


def test_printed_predictions_are_said_to_have_names():
    assert "no names" in port(FIT + "p <- predict(fit, mtcars, 3)\np")
    assert "no names" in port(FIT + "head(predict(fit, mtcars, 3))")


@pytest.mark.parametrize(
    ("statement", "written", "draws"),
    [
        ('plot(fit, i = "hp")', 'plot(fit, i_var="hp")', True),
        ('fits <- list(fit)\nplot(fits[[1]], i = "hp")', 'i="hp"', True),
        ("print(plot.gbm(fit, 2))", "\nplot(fit, 2", True),
        ("plot(fit, 2, return.grid = TRUE)", "rprint(plot(fit, 2, return_grid=True))", False),
        ("summary(fit)", "rprint(summary(fit))", True),
        ("summary(fit, plot = FALSE)", "rprint(summary(fit, plotit=False))", False),
        ("best <- gbm.perf(fit)", "best = gbm_perf(fit)", True),
        ('predict.gbm(fit, mtcars, 2, "response")', 'predict(fit, mtcars, 2, "response")', False),
    ],
)
def test_calls(statement, written, draws):
    text = port(FIT + statement)
    assert written in text
    assert ("plt.show()" in text) == draws


def test_multinomial_predictions_are_rs_array(capsys):
    script = """library(gbm)
    fit <- gbm(Species ~ ., data = iris, distribution = "multinomial", n.trees = 2)
    p <- predict(fit, iris, n.trees = 2, type = "response")
    cat(dim(p), dim(as.data.frame(p)), colnames(p)[apply(p, 1, which.max)][1])"""
    exec(port(script), {})
    assert capsys.readouterr().out == "150 3 1 150 3 setosa"
