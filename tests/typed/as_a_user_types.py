"""pyright reads this file, and nothing runs it. It must find an error on the lines marked "wrong", and on no other."""

# ruff: noqa: B018, F403, F405

from typing import assert_type

import numpy as np
import pandas as pd

from statclf import *
from statclf.models.core.fit import Fit
from statclf.models.regression.glm_fit import GlmFit
from statclf.models.regression.lm_fit import LmFit

cars = data("mtcars")
linear = lm("mpg ~ wt", cars)
logistic = glm("am ~ wt", family=binomial, data=cars)
assert_type(predict(glm("am ~ wt", cars, family=binomial, maxit=50), cars), pd.Series)
assert_type(predict(glm("am ~ wt", cars, binomial), cars), pd.Series)
discriminant = lda("am ~ wt", data=cars)
loaded = load_model("model.json")

assert_type(cars, pd.DataFrame)
assert_type(rows(cars, cars.am == 1), pd.DataFrame)
assert_type(rows(cars, -sample(nrow(cars), 5)), pd.DataFrame)
assert_type(head(fitted(linear)), pd.Series)
assert_type(predict(logistic, cars, type="response"), pd.Series)
assert_type(predict(logistic, cars, type="prob"), pd.DataFrame)
assert_type(predict(linear, cars, interval="confidence"), pd.DataFrame)
assert_type(predict(discriminant, cars).posterior, pd.DataFrame)
assert_type(predict(knn_model("am ~ wt", data=cars), cars, type="prob"), pd.DataFrame)
assert_type(predict(loaded, cars, type="class", cutoff=0.3), pd.Series)
assert_type(predict(loaded, cars).posterior, pd.DataFrame)
assert_type(summary(linear).r_squared, float)
assert_type(summary(loaded).r_squared, float)
assert_type(coef(logistic), pd.Series)
assert_type(coef(discriminant), pd.DataFrame)
assert_type(coef(summary(logistic)), pd.DataFrame)
assert_type(vcov(linear), pd.DataFrame)
assert_type(residuals(logistic, type="pearson"), pd.Series)
assert_type(deviance(logistic), float)
assert_type(deviance(glmnet("mpg ~ .", data=cars)), np.ndarray)
assert_type(nobs(discriminant), int)
assert_type(AIC(linear), float)
assert_type(BIC(linear, linear), pd.DataFrame)
assert_type(update(linear, ". ~ . + hp"), LmFit)
assert_type(select_features(logistic).fit, GlmFit)
assert_type(linear.tidy(), pd.DataFrame)
assert_type(logistic.confint(level=0.9), pd.DataFrame)
assert_type(linear.hatvalues(), pd.Series)
linear.anova(linear)
linear.plot().savefig("diagnostics.png")
discriminant.summary().error_rate
logLik(linear).df
summary(discriminant).error_rate
loaded.transform(["free cash"])
confint(loaded)

predict(linear, cutof=0.3)  # wrong
predict(logistic, cutof=0.3)  # wrong
predict(discriminant, cutof=0.3)  # wrong
predict(loaded, cutof=0.3)  # wrong
predict(qda("am ~ wt", data=cars), cutof=0.3)  # wrong
predict(naiveBayes("am ~ wt", data=cars), cutof=0.3)  # wrong
predict(multinom("gear ~ wt", data=cars), cutof=0.3)  # wrong
predict(polr("gear ~ wt", data=cars), cutof=0.3)  # wrong
predict(glm_nb("carb ~ wt", data=cars), cutof=0.3)  # wrong
predict(glmnet("am ~ .", data=cars), cutof=0.3)  # wrong
predict(cv_glmnet("am ~ .", data=cars), cutof=0.3)  # wrong
predict(knn_model("am ~ wt", data=cars), cutof=0.3)  # wrong
predict(regsubsets("mpg ~ .", data=cars), cutof=0.3)  # wrong
predict(pcr("mpg ~ .", data=cars), cutof=0.3)  # wrong
predict(prcomp(cars), cutof=0.3)  # wrong
predict(perceptron("am ~ wt", data=cars), cutof=0.3)  # wrong
predict(logistic_gd("am ~ wt", data=cars), cutof=0.3)  # wrong
predict(linear, cutoff=0.3)  # wrong
predict(discriminant, cars).posterio  # wrong
summary(logistic).r_squared  # wrong
loaded.coeficients  # wrong
logistic.confint(levl=0.9)  # wrong
options(digit=3)  # wrong


class UsersModel(Fit):
    def predict(self, newdata: pd.DataFrame, *, depth: int = 1) -> pd.Series: ...


def with_a_users_model(fit: UsersModel) -> None:
    assert_type(predict(fit, cars, depth=2), pd.Series)
    predict(fit, cars, cutof=0.3)  # wrong
