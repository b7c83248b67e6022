"""What a port says of the fits whose results differ from R's, and what stays as it is for those who type Python."""

import numpy as np
import pandas as pd
import pytest

from statclf.models.core.classes import drawn_most_probable
from statclf.r import (
    StatclfError,
    StatclfWarning,
    binomial,
    data,
    dollar,
    glm,
    lda,
    lm,
    names,
    port,
    predict,
    runif,
    set_seed,
    str_,
    summary,
)

NOTICE = "# Differs from R"


@pytest.mark.parametrize(
    ("before", "printing"),
    [
        ("fit <- glm(am ~ wt, binomial, mtcars); limits <- confint(fit)", "exp(limits)"),
        ("fit <- nnet::multinom(gear ~ wt, mtcars, trace = FALSE)", "coef(fit)"),
        ("fit <- glmnet::glmnet(as.matrix(mtcars[, -1]), mtcars$mpg); b <- coef(fit, s = 1)", "sum(b)"),
        ("test <- t.test(mtcars$mpg)", "test$conf.int"),
        ("fit <- lm(mpg ~ wt, mtcars)", "str(fit)"),
        ("fit <- lm(mpg ~ wt, mtcars)", "-2 * logLik(fit)"),
        ("fit <- lm(mpg ~ I(wt - mean(wt)), mtcars)", "predict(fit, mtcars[1:2, ])"),
        ("again <- function(m) update(m); d <- mtcars; fit <- lm(mpg ~ wt, d); d$wt <- 1:32", "again(fit)"),
    ],
)
def test_a_difference_is_said_only_where_it_is_printed(before, printing):
    assert NOTICE not in port(before)
    assert port(f"{before}\n{printing}").count(NOTICE) == 1


def test_an_update_of_unchanged_data_stays_plain():
    python = port("d <- mtcars; d$k <- 1:32; fit <- lm(mpg ~ wt, d); update(fit, . ~ . + k)")
    assert 'rprint(update(fit, ". ~ . + k"))' in python


def test_names_of_a_fit_are_its_fields_unless_r_is_asked_for():
    fit = glm("am ~ wt", binomial, data("mtcars"))
    assert {"fitted_values", "separation"} <= set(names(fit))
    assert "fitted.values" in names(fit, like_r=True)
    assert dollar(fit, "separation") == []


def test_an_entry_that_is_not_kept_is_named():
    with pytest.raises(StatclfError, match="does not keep the entry 'qr' of R's lm"):
        dollar(lm("mpg ~ wt", data("mtcars")), "qr")


def test_str_of_a_fit_is_brief_or_refused(capsys):
    fit = lm("mpg ~ wt", data("mtcars"))
    str_(fit)
    assert "$ df.residual" in capsys.readouterr().out
    with pytest.raises(StatclfError, match="cannot describe this lm"):
        str_(fit, like_r=True)


def test_predictions_draw_only_when_asked_to():
    iris = data("iris")
    set_seed(1)
    untouched = runif(1)
    for like_r in (False, True):
        set_seed(1)
        predict(lda("Species ~ .", data=iris, like_r=like_r))
        assert bool(runif(1) == untouched) != like_r


def test_separation_is_still_warned_of_with_r_s_errors():
    with pytest.warns(StatclfWarning, match="Separation"):
        fit = glm("vs ~ factor(cyl)", binomial, data("mtcars"), like_r=True)
    assert pd.notna(summary(fit).coefficients).all(axis=None)


def test_a_drawn_class_is_always_among_the_most_probable():
    shares = np.random.default_rng(0).integers(1, 4, (500, 4)).astype(float)
    shares[7] = np.nan
    set_seed(1)
    drawn = drawn_most_probable(shares)
    assert drawn[7] == -1
    known = np.flatnonzero(drawn >= 0)
    assert (shares[known, drawn[known]] == shares[known].max(axis=1)).all()
    assert (drawn[known] != shares[known].argmax(axis=1)).any()
