"""A fit of every model that can be saved. `python tests/saving/recipes.py` writes the files that are still missing.

A file that exists is never written again: it stands for those that users have kept.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import statclf as s
from statclf.models.core.cutoffs import with_cutoff
from statclf.r import prune_misclass, rpart, svm, train, trainControl, tree

FOLDER = Path(__file__).with_name("format-1")
CARS = s.data("mtcars").assign(
    gears=lambda d: s.factor(d.gear, ordered=True), box=lambda d: np.where(d.am == 1, "manual", "automatic")
)
GAPPY = CARS.assign(hp=CARS.hp.mask(CARS.carb == 3), gears=CARS.gears.mask(CARS.carb > 4))
X = CARS[["wt", "qsec", "drat"]]
TEXTS = ["win cash now", "lunch at noon", "free cash", "see you at lunch"] * 3
BAG = s.bag_of_words(TEXTS)
FOUR_FOLDS = trainControl("cv", 4)
FUNCTIONS = {"cube": lambda x: x**3}

RECIPES = {
    "lm": lambda: s.lm("mpg ~ poly(wt, 2) + ns(hp, 3) + cut(qsec, 3) + gears + scale(drat)", CARS, weights="carb"),
    "lm_aliased": lambda: s.lm("log(mpg) ~ cube(wt) + box * I(hp - mean(hp)) + am", CARS, functions=FUNCTIONS),
    "lm_part": lambda: s.lm("mpg ~ CARS$wt", CARS, env={"CARS": CARS}),
    "glm": lambda: s.glm("box ~ wt + factor(vs)", s.binomial, CARS),
    "glm_offset": lambda: s.glm("carb ~ bs(wt, 4) + offset(log(cyl))", s.quasipoisson, CARS),
    "glm_firth": lambda: s.glm("am ~ gear", s.binomial, CARS, method="firth"),
    "glm_separated": lambda: s.glm("am ~ wt + I(gear == 5)", s.binomial, CARS),
    "glm_nb": lambda: s.glm_nb("hp ~ wt + box", CARS),
    "multinom": lambda: s.multinom("gears ~ wt", CARS),
    "polr": lambda: s.polr("gears ~ wt + qsec", CARS, method="probit"),
    "lda": lambda: s.lda("gears ~ wt + qsec", CARS),
    "lda_matrix": lambda: s.lda(X, CARS.cyl, shrinkage=0.2),
    "qda": lambda: s.qda("box ~ wt + qsec", CARS),
    "naiveBayes": lambda: s.naiveBayes("gears ~ wt + box", CARS, laplace=1),
    "naiveBayes_words": lambda: s.naiveBayes(BAG, ["spam", "ham"] * 6, laplace=1),
    "gaussian_mixture": lambda: s.gaussian_mixture(X, 2),
    "gaussian_classes": lambda: s.gaussian_classes(X.groupby(CARS.box).mean(), X.cov()),
    "knn_classifier": lambda: s.knn_model("box ~ wt + qsec", CARS, k=3, scale=True),
    "knn_regression": lambda: s.knn_model("mpg ~ wt", CARS, k=3),
    "logistic_gd": lambda: s.logistic_gd("box ~ wt", CARS),
    "perceptron": lambda: s.perceptron("box ~ wt + qsec", CARS, maxit=20),
    "glmnet": lambda: s.glmnet(X, CARS.gears, "multinomial", lambda_=0.05),
    "cv_glmnet": lambda: s.cv_glmnet("mpg ~ wt + box + qsec", data=CARS, nfolds=4, nlambda=8),
    "regsubsets": lambda: s.regsubsets("mpg ~ wt + box + qsec", CARS),
    "prcomp": lambda: s.prcomp(X, scale=True),
    "mvr": lambda: s.plsr("mpg ~ wt + box + poly(qsec, k)", CARS, ncomp=2, validation="CV", env={"k": 2}),
    "svm": lambda: svm("gears ~ wt + box", CARS, probability=True, cross=2),
    "svm_votes": lambda: svm("box ~ wt + qsec", CARS, kernel="linear"),
    "svm_regression": lambda: svm("mpg ~ wt + box", CARS, kernel="polynomial", probability=True, cross=2),
    "svm_one_class": lambda: svm("~ wt + qsec", CARS),
    "tree": lambda: prune_misclass(tree("gears ~ wt + box + factor(carb)", CARS, minsize=4), best=4),
    "rpart": lambda: rpart(
        "box ~ hp + gears + factor(cyl)", GAPPY, minsplit=8, xval=[1, 2] * 16, parms={"prior": [0.4, 0.6]}
    ),
    "rpart_regression": lambda: rpart("mpg ~ wt + hp", GAPPY, xval=0),
    "rpart_poisson": lambda: rpart("carb ~ wt + qsec", CARS, method="poisson", xval=0),
    "tree_regression": lambda: tree("mpg ~ wt + gears + I(hp > 150)", CARS, weights="carb"),
    "vocabulary": lambda: BAG,
    "lm_imputed": lambda: s.lm("mpg ~ ns(impute(hp), 2) + impute(gears)", GAPPY),
    "glm_cutoff": lambda: with_cutoff(s.glm("box ~ wt", s.binomial, CARS), 0.1),
    "train": lambda: train(
        "box ~ wt + hp", GAPPY, "lda", ["center", "scale", "medianImpute"], na_action="pass", trControl=FOUR_FOLDS
    ),
    "train_rpart": lambda: train(
        GAPPY[["hp", "gears"]], GAPPY.box, "rpart", na_action="pass", trControl=FOUR_FOLDS, minsplit=8
    ),
    "train_svm": lambda: train("gears ~ wt + box", CARS, "svmRadial", "range", trControl=FOUR_FOLDS, tuneLength=1),
}


def fitted(name):
    s.set_seed(1)
    with warnings.catch_warnings(action="ignore", category=s.StatclfWarning):
        return RECIPES[name]()


def predictions(name, model):
    if name == "vocabulary":
        return model.transform(TEXTS[:2]).matrix.toarray()
    new = BAG if name.endswith("words") else X if name in ("glmnet", "lda_matrix", "prcomp") else CARS
    if name == "lm_imputed":
        return np.asarray(s.predict(model, GAPPY))
    if name == "glm_cutoff":
        return np.asarray(s.predict(model, CARS, type="class") == "manual", dtype=float)
    if name in ("train", "train_rpart"):
        return np.asarray(s.predict(model, GAPPY, type="prob", na_action="pass"))
    if name.startswith("svm_"):
        return np.asarray(s.predict(model, CARS, type="decision"))
    if name == "lm_part":
        return np.asarray(s.predict(model, {"CARS$wt": CARS.wt}))
    if name in ("lm", "lm_aliased", "glm", "glm_offset", "glm_firth", "glm_separated", "glm_nb"):
        result = s.predict(model, new, se_fit=True)
        return np.column_stack([result.fit, result.se_fit])
    if name in ("knn_regression", "tree_regression", "rpart_regression", "rpart_poisson", "cv_glmnet", "prcomp", "mvr"):
        return np.asarray(s.predict(model, new))
    arguments = {"regsubsets": {"id": 2}, "perceptron": {"type": "link"}}.get(name, {"type": "prob"})
    return np.asarray(s.predict(model, new, **arguments))


def save(name, model, path):
    s.save_model(model, path, **({"include_data": True} if name.startswith(("knn", "svm", "train_svm")) else {}))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in RECIPES:
        if not (FOLDER / f"{name}.json").exists():
            save(name, model := fitted(name), FOLDER / f"{name}.json")
            pd.DataFrame(predictions(name, model)).to_csv(FOLDER / f"{name}.csv", index=False)
