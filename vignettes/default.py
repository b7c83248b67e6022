# %% [markdown]
# # Credit card default
#
# Who defaults on a credit card? Confounding, a validation set, and the choice of a threshold.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Default = data("Default")

# %% [markdown]
# Students default more often, yet less often than others with the same balance.

# %%
# coef(glm(default ~ student, data = Default, family = binomial))
rprint(coef(glm("default ~ student", data=Default, family=binomial)))
# summary(glm(default ~ student + balance + income, data = Default, family = binomial))
full = glm("default ~ student + balance + income", data=Default, family=binomial)
print(summary(full))
plot_effect(full, "balance", by="student").figure.savefig(pictures / "default_effect.png")

# %% [markdown]
# ## A validation set
#
# The boundary is nearly level: income adds little to the balance.

# %%
print("The error rate on a validation set:")
# set.seed(1); train = sample(nrow(Default), 5000)
set_seed(1)
train = sample(nrow(Default), 5000)
# fit = glm(default ~ income + balance, data = Default, family = binomial, subset = train)
fit = glm("default ~ income + balance", data=Default, family=binomial, subset=train)
# held = Default[-train, ]
held = rows(Default, -train)
# mean(ifelse(predict(fit, held, type = "response") > 0.5, "Yes", "No") != held$default)
rprint(mean(ifelse(predict(fit, held, type="response") > 0.5, "Yes", "No") != held.default))
plot_boundary(fit).figure.savefig(pictures / "default_boundary.png")

# %% [markdown]
# ## The threshold

# %%
print("\nLDA misses most defaults. A threshold of 0.2 finds more, at the price of false alarms.")
# pred = predict(lda(default ~ balance + student, data = Default))
pred = predict(lda("default ~ balance + student", data=Default))
# table(predicted = pred$class, actual = Default$default)
print(table(predicted=pred.class_, actual=Default.default))
# table(flagged = pred$posterior[, "Yes"] > 0.2, actual = Default$default)
print(table(flagged=pred.posterior.Yes > 0.2, actual=Default.default))

# %% [markdown]
# The ROC curve shows the trade between missed defaults and false alarms at every threshold.

# %%
plot(roc(Default.default, pred.posterior.Yes)).figure.savefig(pictures / "default_roc.png")
