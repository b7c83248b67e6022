"""The Python is plain where that does what R does or raises, and keeps the author's names."""

import pytest

from statclf import port

READ = "d <- read.csv('d.csv'); "


@pytest.mark.parametrize(
    ("script", "python"),
    [
        ("Auto$mpg", 'rprint(Auto["mpg"])'),
        ("mtcars$mpg", 'rprint(mtcars["mpg"].to_numpy())'),
        ("mean(mtcars$mpg)", 'rprint(mean(mtcars["mpg"]))'),
        (READ + "d$y <- factor(d$y)", 'd["y"] = factor(d["y"])'),
        (READ + "d[, c('a', 'b')]", 'rprint(d[["a", "b"]])'),
        (READ + "d[, 2]", "rprint(d.iloc[:, 1])"),
        (READ + "d$x[is.na(d$x)] <- mean(d$x, na.rm = TRUE)", 'd["x"] = d["x"].fillna(mean(d["x"], na_rm=True))'),
        (READ + "subset(d, x > 1)", 'rprint(subset(d, d["x"] > 1))'),
        (READ + "mean(d$x > 1)", 'rprint(mean(greater(d["x"], 1)))'),
        (READ + "d[1, 'a']", 'rprint(index1(d, 1, "a"))'),
        ("Auto[1:80, 1:2]", "rprint(Auto.iloc[:80, :2])"),
        ("e <- numeric(9); for (k in 1:9) e[k] <- k / 2", "    e[k - 1] = k / 2"),
        ("e <- 1:3 / 2; for (k in 0:2) print(e[k])", "    rprint(index1(e, k))"),
        ("p <- predict(lda(Species ~ ., iris)); mean(p$posterior[, 2])", "rprint(mean(p.posterior.iloc[:, 1]))"),
        ("x <- rnorm(3); y <- x; y[1] <- 0", "y = x.copy()"),
        ("x <- rnorm(3); y <- x", "y = x"),
        ("f <- function(x) x * 2", "    return times(x, 2)"),
        ("365^23", "rprint(365.0**23)"),
        ("train <- sample(392, 9); test <- Auto[-train, ]", "test = rows(Auto, -train)"),
        ("attach(Smarket); early <- Year < 2005", 'early = Smarket["Year"] < 2005'),
        ("known <- Hitters$Salary > 500", 'known = greater(Hitters["Salary"], 500)'),
        ("for (k in 1:10) print(k)", "for k in range(1, 11):"),
        ("glm.fit <- glm(am ~ wt, binomial, mtcars)", 'glm_fit = glm("am ~ wt", binomial, mtcars)'),
        ("rep(1:2, len = 5)", "rprint(rep(integers(1, 2), length_out=5, like_r=True))"),
        ("Auto %>% head(2)", "rprint(Auto.head(2))"),
        ("rm(list = ls()); ?lm; View(Auto)", "# rm(list = ls())"),
        ("f <- lda(am ~ wt, mtcars); p <- predict(f, mtcars, type = 'response')", "p = predict(f, mtcars)"),
        ("library(MASS); Boston", 'Boston = data("Boston", package="MASS")'),
    ],
)
def test_a_line_of_the_port(script, python):
    assert python in port(script).splitlines()


@pytest.mark.parametrize("model", ["pcr", "plsr"])
def test_the_summary_of_components_with_a_subset_is_said_to_differ(model):
    assert "outside the subset" in port(f"{model}(mpg ~ wt + hp, data = mtcars, subset = 1:20)")
    assert "outside the subset" not in port(f"{model}(mpg ~ wt + hp, data = mtcars)")
