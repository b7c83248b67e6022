# %% [markdown]
# # Two exercises in classification
#
# Exercises 13 and 14 of chapter 4 of An Introduction to Statistical Learning, second edition. The same five
# classifiers meet a problem with almost no signal, and one with plenty.

# %%
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)


def predicted_classes(model, frame, train, test, no, yes):
    """The test rows' classes by each of four models of the training rows."""
    logistic = glm(model, data=frame, family=binomial, subset=train)
    return {
        "logistic": ifelse(predict(logistic, test, type="response") > 0.5, yes, no),
        "LDA": predict(lda(model, data=frame, subset=train), test).class_,
        "QDA": predict(qda(model, data=frame, subset=train), test).class_,
        "naive Bayes": predict(naiveBayes(model, data=frame, subset=train), test),
    }


# %% [markdown]
# ## Weekly returns
#
# Over all 21 years, one predictor has a small p-value: the return of two weeks ago.

# %%
print("== Weekly returns ==")
Weekly = data("Weekly")
full = glm("Direction ~ Lag1 + Lag2 + Lag3 + Lag4 + Lag5 + Volume", data=Weekly, family=binomial)
print(summary(full))

# %% [markdown]
# The model says Up nearly every week, so it misses most falls.

# %%
predicted = ifelse(predict(full, type="response") > 0.5, "Up", "Down")
counts = table(predicted, truth=Weekly.Direction)
print(counts)
print(round(prop_table(counts, "truth"), 2))

# %% [markdown]
# Fit on `Lag2` up to 2008, and test on the last two years. QDA and naive Bayes never predict a fall.

# %%
train = Weekly.Year <= 2008
test = rows(Weekly, ~train)
guesses = predicted_classes("Direction ~ Lag2", Weekly, train, test, no="Down", yes="Up")
set_seed(1)
guesses["1 neighbour"] = knn(rows(Weekly.Lag2, train), test.Lag2, rows(Weekly.Direction, train), k=1)
for name, predicted in guesses.items():
    print(f"\n{name}: {mean(predicted == test.Direction):.1%} right")
    print(table(predicted, truth=test.Direction))

# %% [markdown]
# ## Thrifty cars
#
# `mpg01` is 1 for the half of the cars that go furthest on a gallon. They are light, with small engines.

# %%
print("\n== Thrifty cars ==\n")
Auto = data("Auto")
Auto["mpg01"] = ifelse(Auto.mpg > Auto.mpg.median(), 1, 0)
features = Auto.drop(columns=["mpg", "mpg01", "name"])
print("Correlations with mpg01:")
rprint(cor(features, Auto.mpg01).iloc[:, 0].sort_values(), digits=2)

# %%
figure, panels = plt.subplots(2, 3, figsize=(9, 6), layout="constrained")
for ax, column in zip(panels.flat, features.columns.drop("origin"), strict=True):
    ax.boxplot([rows(Auto[column], Auto.mpg01 == value) for value in (0, 1)], positions=[0, 1], widths=0.6)
    ax.set(xlabel="mpg01", ylabel=column)
figure.savefig(pictures / "auto_boxplots.png")

# %% [markdown]
# Fit to a random half of the cars, on the four strongest predictors.

# %%
strongest = ["cylinders", "weight", "displacement", "horsepower"]
set_seed(1)
train = sample(nrow(Auto), nrow(Auto) / 2)
test = rows(Auto, -train)
guesses = predicted_classes("mpg01 ~ " + " + ".join(strongest), Auto, train, test, no=0, yes=1)
print("\nTest errors:")
rprint(pd.Series({name: mean(predicted != test.mpg01) for name, predicted in guesses.items()}), digits=3)

# %% [markdown]
# Without scaling, weight in pounds would dominate every distance. The lowest of these errors is optimistic, because
# the same test rows were used to choose its k.

# %%
X = scale(Auto[strongest])
set_seed(1)
errors = pd.Series(
    {k: mean(knn(rows(X, train), rows(X, -train), rows(Auto.mpg01, train), k=k) != test.mpg01) for k in range(1, 21)}
)
print("\nTest errors of nearest neighbours, by k:")
rprint(errors, digits=3)

figure, ax = plt.subplots(layout="constrained")
ax.plot(errors, "o-")
ax.set(xlabel="k", ylabel="Test error", xticks=[1, 5, 10, 15, 20])
figure.savefig(pictures / "auto_neighbours.png")
