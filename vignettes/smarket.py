# %% [markdown]
# # The stock market
#
# The classification lab of An Introduction to Statistical Learning: does the market's past predict its direction?
#
# Each line of R stands as a comment above its port. At the prompt, a fit, summary or table prints without `print()`.

# %%
from statclf import *

Smarket = data("Smarket")

# train = (Year < 2005)
train = Smarket.Year < 2005
# Smarket.2005 = Smarket[!train, ]
Smarket_2005 = rows(Smarket, ~train)
# dim(Smarket.2005)
rprint(dim(Smarket_2005))
# head(Smarket.2005)
rprint(head(Smarket_2005))
# Direction.2005 = Direction[!train]
Direction_2005 = Smarket_2005.Direction

# %% [markdown]
# ## Logistic regression
#
# Fit to the years before 2005, and predict 2005.

# %%
print("\n== Logistic regression ==")
# glm.fits = glm(Direction ~ Lag1 + Lag2 + Lag3 + Lag4 + Lag5 + Volume, data = Smarket, family = binomial,
#                subset = train)
glm_fits = glm("Direction ~ Lag1 + Lag2 + Lag3 + Lag4 + Lag5 + Volume", data=Smarket, family=binomial, subset=train)
# summary(glm.fits)
print(summary(glm_fits))
# %%
# glm.probs = predict(glm.fits, Smarket.2005, type = "response")
glm_probs = predict(glm_fits, Smarket_2005, type="response")
# glm.pred = rep("Down", 252)
glm_pred = rep("Down", 252)
# glm.pred[glm.probs > .5] = "Up"
glm_pred[glm_probs > 0.5] = "Up"
# table(glm.pred, Direction.2005)
print(table(glm_pred, Direction_2005))
# mean(glm.pred == Direction.2005)
rprint(mean(glm_pred == Direction_2005))

# %% [markdown]
# ## Linear discriminant analysis

# %%
print("\n== Linear discriminant analysis ==\n")
# lda.fit = lda(Direction ~ Lag1 + Lag2, data = Smarket, subset = train)
lda_fit = lda("Direction ~ Lag1 + Lag2", data=Smarket, subset=train)
# lda.fit
print(lda_fit)
# lda.pred = predict(lda.fit, Smarket.2005)
lda_pred = predict(lda_fit, Smarket_2005)
# lda.class = lda.pred$class
lda_class = lda_pred.class_
# table(lda.class, Direction.2005)
print(table(lda_class, Direction_2005))
# mean(lda.class == Direction.2005)
rprint(mean(lda_class == Direction_2005))

# %% [markdown]
# ## Nearest neighbours

# %%
# train.X = cbind(Lag1, Lag2)[train, ]
train_X = rows(cbind(Smarket.Lag1, Smarket.Lag2), train)
# test.X = cbind(Lag1, Lag2)[!train, ]
test_X = rows(cbind(Smarket.Lag1, Smarket.Lag2), ~train)
# train.Direction = Direction[train]
train_Direction = rows(Smarket.Direction, train)
# set.seed(1)
set_seed(1)
for k in 1, 3, 7:
    print(f"\n== Nearest neighbours, k = {k} ==\n")
    # knn.pred = knn(train.X, test.X, train.Direction, k = k)
    knn_pred = knn(train_X, test_X, train_Direction, k=k)
    # table(knn.pred, Direction.2005)
    print(table(knn_pred, Direction_2005))
    # mean(knn.pred == Direction.2005)
    rprint(mean(knn_pred == Direction_2005))
