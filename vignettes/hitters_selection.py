# %% [markdown]
# # Subsets, ridge and lasso
#
# The lab of An Introduction to Statistical Learning on subset selection, ridge regression and the lasso.
#
# Each line of R stands as a comment above its port. glmnet here runs to the optimum, where R by default stops short of
# it, so the lasso's results differ a little from the book's.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

# Hitters = na.omit(Hitters)
Hitters = na_omit(data("Hitters"))

# %% [markdown]
# ## Best subsets

# %%
print("== Best subsets ==\n")
# regfit.full = regsubsets(Salary ~ ., data = Hitters, nvmax = 19); reg.summary = summary(regfit.full)
regfit_full = regsubsets("Salary ~ .", data=Hitters, nvmax=19)
reg_summary = summary(regfit_full)
# c(which.max(reg.summary$adjr2), which.min(reg.summary$cp), which.min(reg.summary$bic))
rprint([reg_summary.adjr2.argmax() + 1, reg_summary.cp.argmin() + 1, reg_summary.bic.argmin() + 1])
# coef(regfit.full, 6)
rprint(coef(regfit_full, 6))
# plot(reg.summary$bic, type = "l")
plot(regfit_full, scale="bic").figure.savefig(pictures / "hitters_bic.png")
# plot(regfit.full, scale = "bic")
plot(regfit_full, scale="bic", type="table").figure.savefig(pictures / "hitters_subsets.png")

# %% [markdown]
# ## Forward and backward selection

# %%
print("\n== Forward and backward selection ==\n")
for method in "forward", "backward":
    # coef(regsubsets(Salary ~ ., data = Hitters, nvmax = 19, method = method), 7)
    rprint(coef(regsubsets("Salary ~ .", data=Hitters, nvmax=19, method=method), 7))

# %% [markdown]
# ## Choosing a size on a validation set

# %%
print("\n== Choosing a size on a validation set ==\n")
# set.seed(1); train = sample(c(TRUE, FALSE), nrow(Hitters), replace = TRUE)
set_seed(1)
train = sample([True, False], nrow(Hitters), replace=True)
# regfit.best = regsubsets(Salary ~ ., data = Hitters[train, ], nvmax = 19)
regfit_best = regsubsets("Salary ~ .", data=rows(Hitters, train), nvmax=19)
# R has no predict for regsubsets, so the book writes one.
held = rows(Hitters, ~train)
rprint([mean((held.Salary - predict(regfit_best, held, size)) ** 2) for size in seq(1, 19)])

# %% [markdown]
# ## Ridge regression

# %%
print("\n== Ridge regression ==\n")
# x = model.matrix(Salary ~ ., Hitters)[, -1]; y = Hitters$Salary; grid = 10^seq(10, -2, length = 100)
x = model_matrix("Salary ~ .", Hitters).drop(columns="(Intercept)")
y = Hitters.Salary
grid = 10 ** seq(10, -2, length_out=100)
# set.seed(1); train = sample(1:nrow(x), nrow(x) / 2); test = -train
set_seed(1)
train = sample(nrow(x), nrow(x) / 2)
test = -train
# ridge.mod = glmnet(x[train, ], y[train], alpha = 0, lambda = grid)
ridge_mod = glmnet(rows(x, train), rows(y, train), alpha=0, lambda_=grid)
# set.seed(1); bestlam = cv.glmnet(x[train, ], y[train], alpha = 0)$lambda.min; bestlam
set_seed(1)
bestlam = cv_glmnet(rows(x, train), rows(y, train), alpha=0).lambda_min
rprint(bestlam)
# mean((predict(ridge.mod, s = bestlam, newx = x[test, ]) - y[test])^2)
rprint(mean((predict(ridge_mod, s=bestlam, newx=rows(x, test)) - rows(y, test)) ** 2), digits=5)

# %% [markdown]
# ## The lasso

# %%
print("\n== The lasso ==\n")
# lasso.mod = glmnet(x[train, ], y[train], alpha = 1, lambda = grid)
lasso_mod = glmnet(rows(x, train), rows(y, train), alpha=1, lambda_=grid)
# plot(lasso.mod, xvar = "norm", label = TRUE)
plot(lasso_mod, xvar="norm", label=True).figure.savefig(pictures / "hitters_lasso.png")
# set.seed(1); cv.out = cv.glmnet(x[train, ], y[train], alpha = 1); plot(cv.out)
set_seed(1)
cv_out = cv_glmnet(rows(x, train), rows(y, train), alpha=1)
plot(cv_out).figure.savefig(pictures / "hitters_cv.png")
# bestlam = cv.out$lambda.min; bestlam
bestlam = cv_out.lambda_min
rprint(bestlam)
# mean((predict(lasso.mod, s = bestlam, newx = x[test, ]) - y[test])^2)
rprint(mean((predict(lasso_mod, s=bestlam, newx=rows(x, test)) - rows(y, test)) ** 2), digits=5)
# lasso.coef = predict(glmnet(x, y, alpha = 1, lambda = grid), type = "coefficients", s = bestlam)[1:20, ]
lasso_coef = predict(glmnet(x, y, alpha=1, lambda_=grid), type="coefficients", s=bestlam)
# round(lasso.coef[lasso.coef != 0], 3)
rprint(lasso_coef[lasso_coef != 0].round(3))
