# %% [markdown]
# # Resampling
#
# A validation set, cross-validation and the bootstrap: the topics of the lab of chapter 5 of An Introduction to
# Statistical Learning. It prints what R prints.
#
# ## One split
#
# Fit wages to age in half of the rows, and score the other half.

# %%
from statclf.r import *

set_seed(5)
Wage = data("Wage")
train = sample(nrow(Wage), 1500)
held_out = rows(Wage, -train)
for degree in range(1, 4):
    fit = lm("wage ~ poly(age, degree)", data=Wage, subset=train, env={"degree": degree})
    cat("degree", degree, "error", mean((held_out.wage - predict(fit, held_out)) ** 2), "\n")

# %% [markdown]
# ## Cross-validation
#
# `env` gives a formula a value that is not a column of its data.

# %%
Auto = data("Auto")
rprint(cv_glm(Auto, glm("mpg ~ weight", data=Auto)).delta)


def ten_fold(degree):
    return index1(cv_glm(Wage, glm("wage ~ poly(age, degree)", data=Wage, env={"degree": degree}), K=10).delta, 1)


errors = sapply(seq(1, 6), ten_fold)
rprint(errors)
rprint(which_min(errors))
png("degrees.png")
plot(seq(1, 6), errors, type="b", xlab="Degree", ylab="Mean squared error")
points(which_min(errors), min_(errors), col="red", pch=19)
dev_off()

# %% [markdown]
# ## The bootstrap
#
# The statistic gets the data and the numbers of the rows that were drawn. Here it is the share to invest in X that
# gives the least variance.


# %%
def best_share(returns, drawn):
    x = rows(returns.X, drawn)
    y = rows(returns.Y, drawn)
    return cov(y, y - x) / var(y - x)


Portfolio = data("Portfolio")
shares = boot(Portfolio, best_share, R=500)
rprint(shares)
rprint(quantile(shares.t, c(0.025, 0.975)))

# %% [markdown]
# The usual standard errors assume that the line is right. Those of the bootstrap do not.


# %%
def line(cars, drawn):
    return coef(lm("mpg ~ weight", data=cars, subset=drawn))


rprint(boot(Auto, line, R=200))
rprint(coef(summary(lm("mpg ~ weight", data=Auto))))
