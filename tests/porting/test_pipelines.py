"""How a pipeline reads in a port, and what is refused."""

import pytest

from statclf import port
from statclf.porting.port import Port


def body(script):
    return port(f"library(dplyr)\n{script}").partition("# library(dplyr)\n")[2]


def test_a_pipeline_is_a_method_chain_with_a_step_to_a_line():
    script = "r <- Auto %>% filter(mpg > 30) %>% mutate(w = weight / 1000) %>% select(-name) %>% arrange(desc(w))"
    assert body(script).splitlines()[1:] == [
        "r = (",
        "    Auto",
        '    .pipe(filter_, lambda d: d["mpg"] > 30)',
        '    .assign(w=lambda d: d["weight"] / 1000)',
        '    .drop(columns="name")',
        '    .pipe(arrange, desc("w"))',
        ")",
    ]


def test_pandas_assign_is_not_used_where_there_may_be_groups():
    script = "f <- function(d) d %>% mutate(m = mean(mpg))\nf(mtcars)\nf(group_by(mtcars, am))"
    assert ".assign" not in body(script)


def test_a_name_of_two_modules_is_told_apart():
    python = port('a <- read.csv("a.csv")\nb <- readr::read_csv("a.csv")')
    assert "a = read_csv(" in python
    assert 'b = tidyverse.read_csv("a.csv")' in python


def test_the_parameter_of_a_lambda_hides_no_variable_that_it_uses():
    assert 'lambda d: d["mpg"] > 3' in body("d <- mtcars\nfilter(d, mpg > 3)")
    assert 'lambda d_: d_["mpg"] > nrow(d)' in body("d <- mtcars\nfilter(d, mpg > nrow(d))")


@pytest.mark.parametrize(
    ("printed", "differs"), [("head(d$p)", True), ("d$p > 20", True), ("mean(d$p)", False), ("head(d)", False)]
)
def test_a_column_that_has_names_in_r_says_so_where_they_would_show(printed, differs):
    script = f"d <- mutate(mtcars, p = predict(lm(mpg ~ wt, mtcars)))\n{printed}"
    assert ("have names" in body(script)) == differs


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("f <- function(d, v) summarise(d, m = mean({{ v }}))", "{{ }}"),
        ("select(mtcars, !!!wanted)", "!!!"),
        ("f <- function(d, ...) group_by(d, ...)", "written out"),
        ("arrange(mtcars, mpg, .locale = 'en')", "no argument .locale"),
        ("filter(mtcars, am = 1)", "no argument am"),
        ("n()", "within a verb"),
    ],
)
def test_what_cannot_be_ported_is_refused(script, reason):
    (refusal,) = Port.of(f"library(dplyr)\n{script}").refusals()
    assert reason in refusal.reason


def test_get_finds_a_column():
    assert "mean(d[v]" in body('v <- "mpg"\nsummarise(mtcars, m = mean(get(v)))')
