"""The Python is plain where that is certain to be right, and keeps the author's names."""

import pytest

from statclf import port


@pytest.mark.parametrize(
    ("script", "python"),
    [
        ("Auto$mpg", "rprint(Auto.mpg)"),
        ("train <- sample(392, 9); test <- Auto[-train, ]", "test = rows(Auto, -train)"),
        ("attach(Smarket); early <- Year < 2005", "early = Smarket.Year < 2005"),
        ("known <- Hitters$Salary > 500", 'known = greater(dollar(Hitters, "Salary"), 500)'),
        ("for (k in 1:10) print(k)", "for k in range(1, 11):"),
        ("glm.fit <- glm(am ~ wt, binomial, mtcars)", 'glm_fit = glm("am ~ wt", binomial, mtcars)'),
        ("d <- read.csv('d.csv'); d[1, 'a']", 'rprint(index1(d, 1, "a"))'),
        ("rep(1:2, len = 5)", "rprint(rep(seq(1, 2), length_out=5))"),
        ("Auto %>% head(2)", "rprint(head(Auto, 2))"),
        ("rm(list = ls()); ?lm; View(Auto)", "# rm(list = ls())"),
        ("f <- lda(am ~ wt, mtcars); p <- predict(f, mtcars, type = 'response')", "p = predict(f, mtcars)"),
        ("library(MASS); Boston", 'Boston = data("Boston", package="MASS")'),
    ],
)
def test_a_line_of_the_port(script, python):
    assert python in port(script).splitlines()


def test_a_difference_from_r_is_said_once():
    assert port("x <- as.matrix(mtcars); glmnet(x, x[, 1]); glmnet(x, x[, 2])").count("reaches the optimum") == 1
