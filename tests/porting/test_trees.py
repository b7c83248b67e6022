"""Ports of the calls of R's package tree, in the ways that need more than a function's record."""

import pytest

from statclf import port
from statclf.porting.check.printouts import same_printout

FIT = "library(tree)\nfit <- tree(Species ~ ., iris)\n"


def test_the_matrices_in_the_frame_and_the_missing_fitted_values_are_rs(capsys):
    exec(port(FIT + "cat(fit$frame$splits[1, 2], fit$frame$yprob[3, ], is.null(fitted(fit)))"), {})
    assert capsys.readouterr().out == ">2.45 0 0.5 0.5 TRUE"


@pytest.mark.parametrize(
    ("statement", "differs"),
    [
        ("tree(mpg ~ wt, mtcars, weights = carb)", False),
        ('d <- iris; d$big <- ifelse(d$Sepal.Length > 6, "yes", "no"); tree(big ~ Petal.Width, d)', True),
        ('tree(Species ~ ., iris, split = "gini")', True),
        ("names(fit$frame)", True),
        ('tree(Species ~ ., iris, split = "deviance", method = "class")', False),
        ("cv.tree(fit, , prune.misclass)", False),
    ],
)
def test_a_port_says_where_rs_tree_is_another(statement, differs):
    text = port(FIT + statement)
    assert ("# Differs from R" in text) == differs
    assert "skipped" not in text


def test_the_call_in_a_summary_does_not_count():
    summary = "Regression tree:\ntree(formula = y ~ x, data = {})\nNumber of terminal nodes:  {}"
    assert same_printout(summary.format("d[1:9, ]", 2), summary.format("<data>", 2))
    assert not same_printout(summary.format("d", 2), summary.format("d", 3))


def test_the_labels_and_the_levels_are_rs(capsys):
    script = """
        fit <- tree(Sales ~ ShelveLoc + Price, Carseats, mindev = 0.06)
        cat(labels(fit)[2:3], labels(fit, pretty = 0)[2], labels(fit, pretty = 3)[2], sep = "|")
        cat("|", labels(fit, pretty = NULL)[5], sep = "")
        cat("", attr(fit, "xlevels")$ShelveLoc, attr(tree(Species ~ ., iris), "ylevels")[1])
    """
    exec(port(script), {})
    labels = "ShelveLoc: B,M|Price < 105.5|ShelveLoc: Bad,Medium|ShelveLoc: Bad,Mdm|ShelveLoc:b"
    assert capsys.readouterr().out == f"{labels} Bad Good Medium setosa"
