# %% [markdown]
# # Graduation rates
#
# Subsets, ridge, the lasso and regression on components, each scored on the same held-out colleges: the topics of
# the labs of chapter 6 of An Introduction to Statistical Learning. It prints what R prints.

# %%
from statclf.r import *

set_seed(6)
College = data("College")
train = sample(nrow(College), 500)
x = index1(model_matrix("Grad.Rate ~ .", College), ALL, -1)
y = dollar(College, "Grad.Rate")


def test_error(predicted):
    return sqrt(mean(minus(rows(y, -train), predicted) ** 2))


# %% [markdown]
# ## The best subset of each size

# %%
best = regsubsets("Grad.Rate ~ .", data=rows(College, train), nvmax=17)
criteria = summary(best)
rprint(c(bic=which_min(criteria.bic), cp=which_min(criteria.cp), adjr2=which_max(criteria.adjr2)))
chosen = coef(best, which_min(criteria.bic))
rprint(chosen)
by_subset = test_error(matrix_product(index1(model_matrix("Grad.Rate ~ .", College), -train, names(chosen)), chosen))

# %% [markdown]
# ## Ridge and the lasso

# %%
# statclf's glmnet reaches the optimum, where R's stops short of it, so late digits differ.
ridge = cv_glmnet(index1(x, train, ALL), rows(y, train), alpha=0)
lasso = cv_glmnet(index1(x, train, ALL), rows(y, train))
rprint(round_(c(ridge=ridge.lambda_min, lasso=lasso.lambda_min), 3))
kept = index1(as_sparse(coef(lasso)), ALL, 1)
rprint(signif(index1(kept, unequal(kept, 0)), 3))
# For an s beyond the path, statclf fits there. R takes its end.
by_ridge = test_error(predict(ridge, index1(x, -train, ALL), s="lambda.min"))
by_lasso = test_error(predict(lasso, index1(x, -train, ALL), s="lambda.min"))

# %% [markdown]
# ## Components
#
# Partial least squares looks at the response, so it needs fewer components.

# %%
principal = pcr("Grad.Rate ~ .", data=rows(College, train), ncomp=7, scale=True, validation="CV")
partial = plsr("Grad.Rate ~ .", data=rows(College, train), ncomp=7, scale=True, validation="CV")
rprint(summary(principal))
rprint(RMSEP(partial))
by_pcr = test_error(predict(principal, index1(x, -train, ALL), ncomp=7))
by_pls = test_error(predict(partial, index1(x, -train, ALL), ncomp=3))

# %% [markdown]
# ## All five

# %%
rprint(round_(sort(c(subset=by_subset, ridge=by_ridge, lasso=by_lasso, pcr=by_pcr, pls=by_pls)), 2))
png("choices.png", width=1100, height=400)
par(mfrow=c(1, 3))
plot(criteria.bic, type="b", xlab="Variables", ylab="BIC")
plot(lasso)
validationplot(partial)
dev_off()
