"""A port says that it differs from R, and only where the difference can show."""

import pytest

from statclf import port, r
from statclf.porting.infer.wrapping import LAYERS
from statclf.rlang.records import RECORDS

FITS = """
library(glmnet); library(nnet); library(MASS); library(pls); library(leaps); library(boot)
x <- as.matrix(mtcars[, -1])
lasso <- cv.glmnet(x, mtcars$mpg)
co <- as.matrix(coef(lasso))
mse <- mean((predict(lasso, x) - mtcars$mpg)^2)
m <- multinom(Species ~ Sepal.Width, iris, trace = FALSE)
o <- polr(factor(gear) ~ mpg, mtcars)
n <- glm.nb(carb ~ wt, mtcars)
g <- glm(am ~ wt, binomial, mtcars)
p <- predict(pcr(mpg ~ ., data = mtcars), mtcars, ncomp = 2)
"""


def has_notice(statement):
    return "# Differs from R" in port(f'{FITS}cat("last")\n{statement}').partition('cat("last")')[2]


@pytest.mark.parametrize(
    "statement",
    [
        "rownames(co)[co[, 1] != 0]",
        "sum(co != 0)",
        "kept <- co[, 1] != 0; which(kept)",
        "lasso$lambda.1se",
        "cv.glmnet(x, mtcars$mpg, alpha = 0)$lambda.min",
        "round(mean(predict(lasso, x, s = lasso$lambda.min)), 2)",
        "round(mse, 2)",
        'cat("MSE", signif(mse, digits = 3))',
        'sprintf("%s: %.2f", "MSE", mse)',
        "table(predict(m), iris$Species)",
        'classes <- predict(m, iris, type = "class"); mean(classes == iris$Species)',
        'round(predict(m, type = "probs"), 3)',
        "m$lev",
        "table(predict(o))",
        "AIC(o)",
        "summary(n)",
        "round(confint(g), 2)",
        "length(p)",
        "mean((p - mtcars$mpg)^2)",
    ],
)
def test_what_agrees_has_no_notice(statement):
    assert not has_notice(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "co[co != 0]",
        "round(co, 3)",
        "mse",
        "lasso",
        "round(lasso$lambda.min, 2)",
        "lasso$lambda[which.min(lasso$cvm)]",
        "round(mse, 5)",
        "signif(mse)",
        "round(mse, 2) - mse",
        'sprintf("%.2f %f", mse, mse)',
        "summary(m)",
        'predict(m, type = "probs")',
        'predict(o, type = "probs")',
        "coef(summary(n))",
        "anova(n)",
        "round(drop1(n)$AIC)",
        "confint(g)",
        "dim(p)",
        "data.frame(p)",
        "coef(lm(mtcars$mpg ~ fitted(g)))",
        "predict(lm(mpg ~ as.numeric(factor(cyl)), mtcars), mtcars[1:2, ]) > 20",
        "coef(regsubsets(mpg ~ wt + hp - 1, mtcars), 1)",
        "step(lm(mpg ~ wt:factor(am), mtcars), ~ wt * factor(am))",
        'boot(mtcars$mpg, function(d, w) sum(d * w), 9, stype = "w", strata = mtcars$am)',
    ],
)
def test_what_can_differ_has_the_notice(statement):
    assert has_notice(statement)


def test_no_later_import_takes_the_place_of_a_wrapper():
    assert not [name for name, layers in LAYERS.items() if RECORDS[name].translation is not layers]


def test_str_of_a_frame_that_lost_rows_is_said_to_be_abridged():
    assert "# Differs from R" in port("d <- na.omit(Hitters); str(d)")
    assert "# Differs from R" not in port("d <- na.omit(iris); str(d)")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("eigen(cor(mtcars))$vectors[, 1]", "Differs from R: the sign of an eigenvector"),
        ("round(filter(1:5, c(1, 1)))", "Differs from R: R has a time series"),
        ("optim(1:2, function(p) sum(p^2))$par", "Differs from R: SciPy"),
        ("filter(mtcars, mpg > 20)", "load that package first"),
        ('RNGkind("Knuth-TAOCP")', "lacks Knuth-TAOCP"),
    ],
)
@pytest.mark.filterwarnings("ignore:Some statements are not ported")
def test_a_port_says_what_it_cannot_match(script, words):
    assert words in str(r.port(script))


@pytest.mark.parametrize(("term", "differs"), [("splines::ns(wt, 2)", True), ("scale(wt)", True), ("log(wt)", False)])
def test_margins_have_a_notice_if_the_formula_learns_from_its_rows(term, differs):
    script = (
        f"fit <- lm(mpg ~ {term}, mtcars)\nmarginaleffects::avg_comparisons(fit, variables = list(wt = 2))$estimate"
    )
    assert ("# Differs from R" in port(script)) == differs
