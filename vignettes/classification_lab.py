# %% [markdown]
# # The rest of the classification lab
#
# What `smarket.py` leaves out of section 4.7 of An Introduction to Statistical Learning, second edition: a first look
# at the market, QDA and naive Bayes, then caravan insurance and bike rentals.
#
# Where the Python differs from the book's R by more than spelling, the R is shown above it as a comment.

# %%
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

# %% [markdown]
# ## A first look at the market
#
# Only one correlation is far from zero: trading grew over the years.

# %%
print("== The stock market ==\n")
Smarket = data("Smarket")
rprint(names(Smarket))
print(summary(Smarket))
# cor(Smarket[, -9])
rprint(round(cor(Smarket.drop(columns="Direction")), 3))

# %%
pairs(Smarket).savefig(pictures / "smarket_pairs.png")

# %%
# plot(Volume)
figure, ax = plt.subplots(layout="constrained")
ax.plot(Smarket.Volume, ".")
ax.set(xlabel="Trading day", ylabel="Volume (billions of shares)")
figure.savefig(pictures / "smarket_volume.png")

# %% [markdown]
# ## Four classifiers of two lags
#
# Each is fitted to the years before 2005.

# %%
print("\n== Logistic regression ==\n")
train = Smarket.Year < 2005
Smarket_2005 = rows(Smarket, ~train)
Direction_2005 = Smarket_2005.Direction
glm_fits = glm("Direction ~ Lag1 + Lag2", data=Smarket, family=binomial, subset=train)
# summary(glm.fits)$coef
rprint(summary(glm_fits).coefficients)
print("\nThe level that is coded 1 is the one whose probability is predicted:")
rprint(contrasts(Smarket.Direction))
print("\nThe chance of a rise after two made-up pairs of days:")
# predict(glm.fits, newdata = data.frame(Lag1 = c(1.2, 1.5), Lag2 = c(1.1, -0.8)), type = "response")
rprint(predict(glm_fits, newdata=pd.DataFrame({"Lag1": [1.2, 1.5], "Lag2": [1.1, -0.8]}), type="response"))

# %% [markdown]
# The two groups have nearly the same discriminant scores, so no posterior is far from a half.

# %%
print("\n== Linear discriminant analysis ==\n")
lda_fit = lda("Direction ~ Lag1 + Lag2", data=Smarket, subset=train)
plot(lda_fit).figure.savefig(pictures / "smarket_lda.png")
# lda.pred$posterior[, 1]
down = predict(lda_fit, Smarket_2005).posterior["Down"]
print("Days on which a fall has a posterior of at least 0.5, and of over 0.9:")
rprint([sum(down >= 0.5), sum(down > 0.9)])

# %%
print("\n== Quadratic discriminant analysis ==\n")
qda_fit = qda("Direction ~ Lag1 + Lag2", data=Smarket, subset=train)
print(qda_fit)
# qda.class <- predict(qda.fit, Smarket.2005)$class
qda_class = predict(qda_fit, Smarket_2005).class_
print(table(qda_class, Direction_2005))
rprint(mean(qda_class == Direction_2005))

# %% [markdown]
# Naive Bayes prints a mean and a standard deviation for each class. Its `predict` gives the classes themselves.

# %%
print("\n== Naive Bayes ==")
nb_fit = naiveBayes("Direction ~ Lag1 + Lag2", data=Smarket, subset=train)
print(nb_fit)
nb_class = predict(nb_fit, Smarket_2005)
print(table(nb_class, Direction_2005))
rprint(mean(nb_class == Direction_2005))
rprint(head(predict(nb_fit, Smarket_2005, type="raw"), 5))

# %% [markdown]
# ## Caravan insurance
#
# Few customers buy, so the figure to watch is the share of buyers among those whom a model picks.
# Nearest neighbours measures distances, so we first put the columns on one scale.

# %%
print("\n== Caravan insurance ==\n")
Caravan = data("Caravan")
print(summary(Caravan.Purchase))
# standardized.X <- scale(Caravan[, -86])
standardized_X = scale(Caravan.drop(columns="Purchase"))
print("\nThe variance of the first column, before and after scaling:")
# var(Caravan[, 1])
rprint([Caravan.iloc[:, 0].var(), standardized_X.iloc[:, 0].var()])

# test <- 1:1000
test = RowNumbers(seq(1, 1000))
# train.X <- standardized.X[-test, ]
train_X = rows(standardized_X, -test)
test_X = rows(standardized_X, test)
train_Y = rows(Caravan.Purchase, -test)
test_Y = rows(Caravan.Purchase, test)


def show_picks(title, picked):
    counts = table(picked, test_Y)
    print(f"\n{title}: {counts['Yes', 'Yes']} buyers in {sum(counts['Yes', :])} picks")
    print(counts)


set_seed(1)
for k in 1, 3, 5:
    show_picks(f"Nearest neighbours, k = {k}", knn(train_X, test_X, train_Y, k=k))

# %% [markdown]
# Some rare kinds of customer never buy, so their coefficients have no finite estimate. R warns of fitted
# probabilities of 0 or 1, and statclf names the coefficients.

# %%
with warnings.catch_warnings(record=True, action="always") as caught:
    glm_fits = glm("Purchase ~ .", data=Caravan, family=binomial, subset=-test)
print(f"\n{caught[0].message}")
glm_probs = predict(glm_fits, rows(Caravan, test), type="response")
for threshold in 0.5, 0.25:
    show_picks(f"Logistic regression above {threshold}", ifelse(glm_probs > threshold, "Yes", "No"))

# %% [markdown]
# ## Bike rentals
#
# Sum contrasts measure each month and hour from the average, not from January and midnight. The predictions stay the
# same. R stores the coding in the column, and here each fit is given it.

# %%
print("\n== Bike rentals ==\n")
Bikeshare = data("Bikeshare")
model = "bikers ~ mnth + hr + workingday + temp + weathersit"
mod_lm = lm(model, data=Bikeshare)
# contrasts(Bikeshare$hr) = contr.sum(24)
# contrasts(Bikeshare$mnth) = contr.sum(12)
sum_coding = {"hr": "contr.sum", "mnth": "contr.sum"}
mod_lm2 = lm(model, data=Bikeshare, contrasts=sum_coding)
print("Both codings predict alike:")
# all.equal(predict(mod.lm), predict(mod.lm2))
rprint(np.allclose(predict(mod_lm), predict(mod_lm2)))

mod_pois = glm(model, data=Bikeshare, family=poisson, contrasts=sum_coding)
print("\nThe last coefficients, in riders and in log riders:")
rprint(tail(cbind(linear=coef(mod_lm2), poisson=coef(mod_pois)), 5), digits=4)

# %% [markdown]
# The last level has no coefficient: its effect is minus the sum of the others.

# %%
figure, panels = plt.subplots(2, 2, figsize=(12, 7), layout="constrained")
for row, fit, unit in zip(panels, [mod_lm2, mod_pois], ["riders", "log riders"], strict=True):
    for ax, column, label in zip(row, ["mnth", "hr"], ["Month", "Hour"], strict=True):
        # c(coef(mod.lm2)[2:12], -sum(coef(mod.lm2)[2:12]))
        effects = coef(fit).filter(regex=f"^{column}")
        ax.plot(levels(Bikeshare[column]), [*effects, -sum(effects)], "o-")
        ax.set(xlabel=label, ylabel=f"Effect in {unit}")
figure.savefig(pictures / "bikeshare_coefficients.png")

# %% [markdown]
# Only the linear model predicts negative numbers of riders.

# %%
figure, ax = plt.subplots(layout="constrained")
ax.scatter(predict(mod_lm2), predict(mod_pois, type="response"), s=4)
# abline(0, 1, col = 2, lwd = 3)
ax.axline((0, 0), slope=1, color="black")
ax.set(xlabel="Riders by the linear model", ylabel="Riders by the Poisson model")
figure.savefig(pictures / "bikeshare_predictions.png")
