"""A port says on each statement that shows them that a forest's numbers, and the draws after it, are not R's."""

import pytest

from statclf import port

FOREST = "rf <- randomForest(mpg ~ ., mtcars)\n"
RPART = FOREST + "fit <- rpart(mpg ~ ., mtcars)\n"
MARK = 'cat("last")\n'


def is_noted(before: str, last: str) -> bool:
    return "# Differs from R" in port(f"{before}\n{MARK}{last}").split(MARK)[1]


@pytest.mark.parametrize(
    ("before", "last"),
    [
        (FOREST, "x <- runif(1)"),
        ("fit <- gbm(mpg ~ ., data = mtcars)\nrows <- sample(32, 9)", "coef(lm(mpg ~ wt, mtcars[rows, ]))"),
        ('fit <- train(mpg ~ ., mtcars, method = "rf")\nx <- rnorm(1)', "x"),
        (FOREST + "set.seed(1)\nother <- update(rf, mtry = 2)", "runif(1)"),
        ("draw <- function() runif(1)\n" + FOREST + "x <- draw()", "x"),
        ("grow <- function(m) randomForest(mpg ~ ., mtcars, mtry = m)$mse[1]\nx <- sapply(1:2, grow)", "x"),
        ("fits <- lapply(1:2, function(m) randomForest(mpg ~ ., mtcars, mtry = m))", "fits[[1]]$mse"),
        ("fit <- do.call(randomForest, list(mpg ~ ., mtcars))", "fit$mse"),
        (FOREST + "best <- 0\nfor (i in 1:3) if (rf$mse[i] < 9) best <- i", "best"),
        (FOREST + "show <- function(x) cat(x)", "show(rf$mse)"),
        (FOREST + "total <- 0\nadd <- function() total <<- total + rf$mse[1]\nadd()", "total"),
        (FOREST, "length(which(predict(rf) > 20))"),
        (RPART, "printcp(fit)"),
        (RPART, "summary(fit)"),
        (RPART + "small <- prune(fit, fit$cptable[which.min(fit$cptable[, 4]), 1])", "predict(small)"),
    ],
)
def test_what_depends_on_a_forest_is_noted(before, last):
    assert is_noted(before, last)


@pytest.mark.parametrize(
    ("before", "last"),
    [
        (FOREST + "set.seed(1)\nprint(rf)", "runif(1)"),
        (FOREST + "draw <- function() {\nset.seed(1)\nrunif(1)\n}", "draw()"),
        (FOREST + "size <- function(x) mean(x)\nsize(rf$mse)", "size(1:3)"),
        (FOREST, "names(rf)"),
        (FOREST, "svm(mpg ~ ., mtcars)"),
        (RPART, "fit\npredict(fit)"),
    ],
)
def test_what_does_not_is_not(before, last):
    assert not is_noted(before, last)


def test_a_quoted_data_set_is_that_of_the_loaded_package():
    assert 'data("Boston", package="MASS")' in port('library(MASS)\ndata("Boston")')
