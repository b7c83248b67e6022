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
        ("x <- try(lm(mpg ~ as.Date(as.character(cyl), format = '%Q'), mtcars))", "cannot read"),
        ("x <- try(typeof(sum))", "builtin"),
        ("x <- try(getOption('max.print'))", "no option 'max.print'"),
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


def test_a_files_name_does_not_make_its_error_a_refusal(tmp_path):
    path = tmp_path / "statclf limit.csv"
    assert run(f"x <- tryCatch(read.csv('{path}'), error = function(e) 'absent')")["x"] == "absent"


def test_a_frame_prints_no_scores_and_needs_no_comment():
    assert "Differs" not in Port.of("d <- iris; d$f <- reorder(d$Species, d$Sepal.Width); d; head(d$f)").script()


def test_finally_runs_when_the_error_goes_on(capsys):
    with pytest.raises(StatclfError, match="second"):
        run("tryCatch(stop('first'), error = function(e) stop('second'), finally = cat('closed'))")
    assert capsys.readouterr().out == "closed"


@pytest.mark.parametrize(
    ("script", "comment"),
    [
        ("tryCatch(stop('a'), error = function(e) print(conditionMessage(e)))", "the text of an error"),
        ("tryCatch(1 + 1, finally = cat('done'))", "only after the statements of finally"),
        ("tryCatch(log(-1), warning = function(w) 0)", "some warnings that R does not"),
        ("d <- iris; d$f <- reorder(d$Species, d$Sepal.Width); d$f", "the scores"),
        ("d <- transform(iris, f = reorder(Species, Sepal.Width)); d[, 'f']", "the scores"),
        ("d <- dplyr::mutate(iris, f = reorder(Species, Sepal.Width)); d$f", "the scores"),
        ("class(prop.table(xtabs(~ am, mtcars)))", "xtabs"),
        ("summary(xtabs(~ am + vs, mtcars))", "xtabs"),
        ("formula(MASS::stepAIC(nnet::multinom(Species ~ ., iris), trace = 0))", "attributes of its terms"),
        ("formula(MASS::lda(Species ~ ., iris))", "attributes of its terms"),
        ("m <- MASS::stepAIC(nnet::multinom(Species ~ ., iris))", "AICs"),
        ("m <- MASS::stepAIC(nnet::multinom(Species ~ ., iris), trace = 0); m$anova", "Resid. Df"),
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
        ("tryCatch(message('a'), message = function(m) 0)", "a handler for message"),
        ("tryCatch(suppressWarnings(log(-1)), warning = function(w) 0)", "suppressWarnings is not ported"),
        ("f <- function(x) deparse(substitute(x)); sapply(1:2, f)", "deparse"),
        ("f <- function(x) { x <- 2; deparse(substitute(x)) }; f(1)", "deparse"),
        ("car::leveneTest(len ~ supp, ToothGrowth, center = max)", "center"),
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
