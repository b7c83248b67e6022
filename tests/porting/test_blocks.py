"""The refusals and comments of `tryCatch`, `within`, attributes and blocks, which no transcript of R shows."""

import pytest

from statclf import StatclfError
from statclf.porting.port import Port


def run(script):
    variables = {}
    exec(Port.of(script).script(), variables)
    return variables


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("groups <- obscure(1)\nx <- tryCatch(groups + 1, error = function(e) 0)", "line 1 of the R script"),
        ("x <- try({\n source('a.R')\n 1\n})", "Line 2 of the R script is not ported"),
        ("x <- tryCatch(attr(diag(2), 'knots'), error = function(e) 0)", "does not keep"),
        ("x <- try(matrix(0, 1e6, 1e6))", "limit"),
    ],
)
def test_a_refusal_never_reaches_the_handler(script, message):
    with pytest.raises(StatclfError, match=message):
        run(script)


def test_the_scripts_own_error_is_handled_whatever_it_says(capsys):
    assert run("x <- tryCatch(stop('over the limit'), error = function(e) e$message)")["x"] == "over the limit"
    assert not capsys.readouterr().err


def test_any_other_error_is_shown_as_it_is_handled(capsys):
    assert run("x <- tryCatch(solve(matrix(0, 2, 2)), error = function(e) 'singular')")["x"] == "singular"
    assert capsys.readouterr().err.startswith("An error is caught: ")


def test_finally_runs_when_the_error_goes_on(capsys):
    with pytest.raises(StatclfError, match="second"):
        run("tryCatch(stop('first'), error = function(e) stop('second'), finally = cat('closed'))")
    assert capsys.readouterr().out == "closed"


@pytest.mark.parametrize(
    ("script", "comment"),
    [
        ("tryCatch(stop('a'), error = function(e) print(conditionMessage(e)))", "the text of an error"),
        ("tryCatch(1 + 1, finally = cat('done'))", "only after the statements of finally"),
        ("system.time(sum(1:9))", "times are those of this run"),
        ("levels(factor(c('a', NA), exclude = NULL))", "the level NA is the text"),
        ("reorder(iris$Species, iris$Sepal.Width)", "the scores"),
        ("attributes(iris)", "further attributes"),
        ("max.col(diag(2))", "at random"),
        ("words <- noquote('a'); words", "without its quotes"),
    ],
)
def test_a_difference_has_its_comment(script, comment):
    lines = Port.of(script).script().splitlines()
    assert any("# Differs from R" in line and comment in line for line in lines)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("tryCatch(log(-1), warning = function(w) 0)", "a handler for warning"),
        ("x <- 1; c({ x <- 2; x }, 3)", "assign x"),
        ("f <- function() c({ cat('a'); return(1) }, 2)", "leave their function"),
        ("within(iris, if (FALSE) new <- 1)", "in a branch or a loop"),
        ("attr(iris, 'label')", "does not keep the attribute label"),
        ("attr(iris, 'label') <- 'flowers'", "only these attributes can be set"),
        ("if (runif(1) > 0.5) x <- 1\nexists('x')", "only where the script shows the answer"),
        ("x <- 1; rm(x); exists('x')", "only where the script shows the answer"),
        ("m <- regexpr('a', 'ab'); regmatches('ab', m)", "only around regexpr"),
    ],
)
def test_what_could_differ_is_refused(script, reason):
    (refusal,) = Port.of(script).refusals()
    assert reason in refusal.reason


def test_a_part_of_a_scaled_matrix_has_lost_its_centres():
    with pytest.raises(StatclfError, match="does not keep the attribute 'scaled:center'"):
        run("x <- scale(iris[1:2]); attr(x[1:5, ], 'scaled:center')")
