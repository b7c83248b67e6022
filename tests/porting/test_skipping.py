"""A port goes on past what it lacks, unless later statements may depend on it, and never uses a stale value."""

import pytest

from statclf import StatclfError
from statclf.porting.port import Port

DIFFERS = "# Differs from R"


def ported(script):
    return Port.of(script).script()


def reasons(script):
    return [reason for _, reason in Port.of(script).refusals()]


def commented(script):
    """The lines of code that have the comment above them."""
    lines = [line.strip() for line in ported(script).splitlines()]
    pairs = zip(lines, lines[1:], strict=False)
    return [line for above, line in pairs if above.startswith(DIFFERS) and not line.startswith("#")]


def test_the_port_goes_on_and_prints_the_placeholder(capsys):
    exec(ported('b <- besselJ(1, 2)\nb\nprint(b)\ncat("end\\n")'), {})
    printed = capsys.readouterr()
    assert printed.out.splitlines() == ["<no value: line 1 of the R script is not ported>"] * 2 + ["end"]
    assert printed.err == "Line 1 of the R script is skipped: statclf has no function base::besselJ.\n"


@pytest.mark.parametrize(
    "use",
    [
        "b + 1",
        "1:3 * b",
        "mtcars$mpg > b",
        "-b",
        "!b",
        "length(b)",
        "is.null(b)",
        "class(b)",
        "c(1, b)",
        "list(b)",
        "cat(b)",
        "paste(b)",
        "b[1]",
        "b$x",
        "b[[1]]",
        "b$x <- 1",
        "b(1)",
        "if (b) 1",
        "for (i in b) print(i)",
        "for (i in 1:b) print(i)",
        "x <- c(1, 2); x[1] <- b",
        "x <- c(1, 2); x[b]",
        "d <- mtcars; d$b <- b",
        "mtcars[b, ]",
        "summary(b)",
        "plot(b)",
        "lm(mpg ~ wt, data = b)",
        "lm(mpg ~ wt, mtcars, subset = b)",
        "lm(mpg ~ wt + b, mtcars)",
        "x <- 1:3; lm(x ~ b)",
        "predict(lm(mpg ~ wt, mtcars), b)",
        "sapply(1:2, b)",
        "with(b, x)",
        "f <- function(x) x * 2; f(b)",
        "y <- b; y + 1",
        "set.seed(b)",
    ],
)
def test_any_other_use_raises_and_names_the_line(use):
    with pytest.raises(StatclfError, match="line 2 of the R script"):
        exec(ported(f"b <- 7\nb <- besselJ(1, 2)\n{use}"), {})


@pytest.mark.parametrize(
    "change",
    [
        "x[2] <- fft(1)",
        "capture.output(x <- 2)",
        "x %<>% fft",
        "setDT(x)",
        "x[, k := 1]",
        "if (fft(1)) x <- 2",
        "x <<- fft(1)",
    ],
)
def test_a_variable_that_a_skipped_statement_changes_loses_its_old_value(change):
    with pytest.raises(StatclfError, match="line 2 of the R script"):
        exec(ported(f"x <- c(1, 4)\n{change}\nsum(x)"), {})


def test_a_skipped_function_hides_statclfs_of_that_name():
    with pytest.raises(StatclfError, match="line 1 of the R script"):
        exec(ported("t <- splinefun(1:3, c(1, 4, 9))\nt(2)"), {})


def test_a_function_returns_the_placeholder_of_its_last_statement(capsys):
    exec(ported("f <- function(x) {\n  if (x) fft(x) else 2\n}\nf(FALSE)\nf(TRUE)"), {})
    assert capsys.readouterr().out == "[1] 2\n<no value: line 2 of the R script is not ported>\n"


def test_a_line_in_a_loop_is_announced_once(capsys):
    exec(ported("for (i in 1:50) fft(i)\nf <- function() { fft(1); 1 }\nx <- f()\nx <- f()"), {})
    assert [line[:6] for line in capsys.readouterr().err.splitlines()] == ["Line 1", "Line 2", "Line 2"]


@pytest.mark.parametrize(
    "script",
    [
        'source("more.R")',
        'load("saved.RData", envir = e)',
        'options(na.action = "na.exclude")',
        'assign(paste0("x", 1), 2)',
        'RNGkind("Knuth-TAOCP")',
        'sink("log.txt")',
        "for (i in 1:3) if (fft(i)) break",
        "f <- function() { if (fft(1)) return(1); 2 }",
        "count <- function() n <<- n + 1\ncapture.output(count())",
        'system("make")\nd <- read.csv("a.csv")',
        'download.file(address, "data/a.csv")\nd <- read.csv("./data/A.csv")',
        'writeLines(text, path)\nd <- read.csv("a.csv")',
        'cat(unknown, file = "a.csv")\nd <- read.csv("a.csv")',
        'write.matrix(m, "a.csv")\nd <- lapply(files, read.csv)',
        'saveRDS(unknown, "a.rds")\nd <- readRDS("a.rds")',
        'write.dcf(iris, "a.csv")\nd <- readr::read_csv("a.csv")',
        ".GlobalEnv$x <- 5",
        "print.mine <- Vectorize(function(x) 1)",
    ],
)
def test_the_port_stops_where_later_statements_may_depend_on_it(script):
    assert "not_ported(" in ported(script)


@pytest.mark.parametrize(
    "script",
    [
        'system("make")',
        'd <- read.csv("a.csv")\ndput(d, "a.csv")',
        'download.file(address, "b.csv")\nd <- read.csv("a.csv")',
        "while (fft(1)) break",
        "q <- 1\nq <- besselJ(q, 2)",
        'dput("hello")\nd <- read.csv("a.csv")',
        'write.dcf(iris, "b.csv")\npath <- "a.csv"\nd <- read.csv(path)',
        "f <- function(x = fft(1)) source(x)",
    ],
)
def test_a_port_goes_on_where_later_statements_cannot_depend_on_what_it_lacks(script):
    assert "skipped(" in ported(script)
    assert "not_ported(" not in ported(script)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("k <- kmeans(1:9, 2)\nx <- 1\nrunif(1)\nset.seed(1)\nrnorm(1)", ["rprint(runif(1))"]),
        ("k <- fft(rnorm(4))\nx <- sample(5)", ["x = sample(5)"]),
        ("library(ranger)\nranger(1)\nrunif(1)", ["rprint(runif(1))"]),
        ("k <- fft(1:4)\nlibrary(ggplot2)\nggplot(iris) + geom_hex()\nrunif(1)", []),
        ("for (i in 1:3) {\n  x <- runif(1)\n  kmeans(1:9, 2)\n}", ["x = runif(1)"]),
        ("f <- function() kmeans(1:9, 2)\nx <- runif(1)\nk <- f()\ny <- runif(1)", ["y = runif(1)"]),
        ("kmeans(1:9, 2)\nif (FALSE) set.seed(2)\nx <- runif(1)", ["x = runif(1)"]),
        ("f <- function(s) { if (s) set.seed(2); runif(1) }\nkmeans(1:9, 2)\nx <- f(FALSE)", ["x = f(False)"]),
        ("f <- function() { set.seed(2); runif(1) }\nkmeans(1:9, 2)\nx <- f()", []),
        ("draw <- function() runif(1)\nkmeans(1:9, 2)\nx <- draw()", ["x = draw()"]),
    ],
)
def test_a_draw_after_a_skipped_one_is_said_to_differ(script, expected):
    assert commented(script) == expected


def test_nothing_is_added_to_a_picture_that_is_not_ported():
    script = "plot(1:3)\nplot(hclust(1:3))\nabline(h = 1)\nplot(1:3)\nabline(h = 2)"
    assert [line for line, _ in Port.of(script).refusals()] == [2, 3]


@pytest.mark.parametrize(
    ("script", "names"),
    [
        ("besselJ(fft(2), 1)", "stats::fft, base::besselJ"),
        ("sapply(1:2, fft)", "stats::fft"),
        ("library(tidyr); iris %>% nest(x) %>% unnest(x)", "tidyr::nest, tidyr::unnest"),
        ("library(tidymodels); recipe(1) |> prep()", "recipe, prep (probably of tidymodels)"),
    ],
)
def test_the_reason_names_every_function_that_is_lacking(script, names):
    assert reasons(script) == [f"statclf has no function {names}"]


def test_differences_of_dates_in_other_units_are_not_mixed():
    script = 'a <- as.Date("2020-01-01")\na + difftime(a + 60, a, units = "weeks")'
    assert reasons(script) == ["it mixes days and weeks; give difftime the units of the other side"]


def test_a_second_cause_is_named_beside_the_functions():
    assert reasons("c(unknown, fft(1))") == [
        "unknown is not defined before this line, and statclf has no data set of that name; "
        "statclf has no function stats::fft"
    ]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('f <- function(a, b) a\nx <- f(1, print("b"))', ['x = f(1, printed("b"))']),
        ("f <- function(x) { set.seed(1); x }\nx <- f(rnorm(1))", ["x = f(rnorm(1))"]),
        ("f <- function(a, b) b - a\nx <- f(rnorm(1), runif(1))", ["x = f(rnorm(1), runif(1))"]),
        ("f <- function(a, b) if (a > 0) a else b\nx <- f(1, rnorm(1))", ["x = f(1, rnorm(1))"]),
        ("f <- function(a, b) a\nx <- f(1, rnorm(1))\ny <- runif(1)", ["x = f(1, rnorm(1))", "y = runif(1)"]),
        ("f <- function(a, b) a - b + runif(1)\nx <- f(rnorm(1), runif(1))", []),
    ],
)
def test_arguments_that_r_computes_in_another_order_are_said_to_differ(script, expected):
    assert commented(script) == expected


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("lapply(1:2, function(i) besselJ(i, 2))", "line 1 of the R script"),
        ("tt <- terms(y ~ x + w)\ntt[-1]", "no subscript of a model's terms"),
    ],
)
def test_what_cannot_be_printed_as_in_r_raises(script, cause):
    with pytest.raises(StatclfError, match=cause):
        exec(ported(script), {})


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ('data.frame(a = I("u"), b = "v", stringsAsFactors = TRUE)', "I() is not ported with stringsAsFactors"),
        ("old <- options(show.coef.Pvalues = FALSE)", "no option show.coef.Pvalues"),
        ("u <- c(a = 0, b = 0)\nvapply(1:2, range, u)", "vapply would name its rows"),
        ('RNGkind("Super")\nRNGkind()', "R would name a generator"),
    ],
)
def test_what_would_change_a_printout_is_refused(script, reason):
    assert reason in reasons(script)[-1]


@pytest.mark.parametrize(
    "script",
    ["tempdir()", "str(model.frame(mpg ~ wt, mtcars))", "fit <- step(MASS::glm.nb(Days ~ Sex, MASS::quine))"],
)
def test_a_printout_that_is_not_rs_has_the_comment(script):
    assert commented(script)


def test_only_what_is_computed_from_distances_has_the_comment():
    assert commented("d <- dist(1:3)\nd\nround(d, 1)") == ["rprint(round_(d, 1))"]


def test_a_block_that_only_stops_raises_as_in_r():
    assert "raises some errors" not in ported('tryCatch(stop("no"), error = function(e) cat("caught"))')
    assert "raises some errors" in ported('tryCatch(log("a"), error = function(e) cat("caught"))')
