"""Ports of the calls of R's package rpart, in the ways that need more than a function's record."""

import pytest

from statclf import port

FIT = "library(rpart)\nfit <- rpart(Species ~ ., iris, maxdepth = 1, xval = 0)\n"


@pytest.mark.parametrize(
    ("statement", "summaries", "trees"),
    [
        ("summary(fit)", 1, 0),
        ("s <- summary(fit)", 1, 0),
        ("s <- summary(fit); s", 1, 1),
        ("print(summary(fit))", 1, 1),
        ("for (i in 1:2) summary(fit)", 2, 0),
        ("show <- function(x) summary(x); show(fit)", 1, 0),
    ],
)
def test_a_summary_prints_wherever_it_stands_and_gives_the_tree(capsys, statement, summaries, trees):
    exec(port(FIT + statement), {})
    printed = capsys.readouterr().out
    assert (printed.count("Variable importance"), printed.count("1) root")) == (summaries, trees)


def test_a_summary_of_what_may_be_a_tree_has_a_note():
    assert "# Differs from R" in port(FIT + 'fits <- readRDS("fits.rds"); s <- summary(fits[[1]])')
    assert "# Differs from R" not in port(FIT + "s <- summary(iris$Species)")


def test_the_classes_and_labels_of_the_nodes(capsys):
    exec(port(FIT + 'cat(fit$frame$yval2[3, 2:4], attr(fit, "ylevels")[fit$frame$yval[3]], labels(fit)[3])'), {})
    assert capsys.readouterr().out == "0 50 50 versicolor Petal.Length>=2.45"


@pytest.mark.parametrize("counts", ['fit$frame[["yval2"]][3, 2:4]', 'fit$frame["3", "yval2"][2:4]'])
def test_other_ways_to_the_matrix_of_the_frame(capsys, counts):
    exec(port(f"{FIT}cat({counts})"), {})
    assert capsys.readouterr().out == "0 50 50"
