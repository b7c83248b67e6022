# %% [markdown]
# # Comparing classifiers
#
# Every classifier on the same folds: can any of them tell which way the market goes next week?

# %%
import warnings
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Weekly = data("Weekly")
model = "Direction ~ scale(Lag1) + scale(Lag2)"

# %% [markdown]
# No plane divides these classes, so the perceptron warns that it never finishes.

# %%
with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
    fits = {
        "always Up": glm("Direction ~ 1", data=Weekly, family=binomial),
        "logistic": glm(model, data=Weekly, family=binomial),
        "gradient descent": logistic_gd(model, Weekly),
        "softmax": multinom(model, Weekly),
        "LDA": lda(model, Weekly),
        "QDA": qda(model, Weekly),
        "naive Bayes": naiveBayes(model, Weekly),
        "1 neighbour": knn_model(model, Weekly, k=1),
        "75 neighbours": knn_model(model, Weekly, k=75),
        "perceptron": perceptron(model, Weekly, maxit=10),
    }
    set_seed(1)
    results = cross_validate(fits)

# %% [markdown]
# None is clearly better than always saying Up.

# %%
print(results, end="\n\n")
plot(results).figure.savefig(pictures / "weekly_errors.png")

# %%
print(confusionMatrix(results["logistic"].predictions, Weekly.Direction, positive="Up"))
curve = roc(Weekly.Direction, fitted(fits["logistic"]))
print(auc(curve))
plot(curve).figure.savefig(pictures / "weekly_roc.png")
