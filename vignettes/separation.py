# %% [markdown]
# # Separation
#
# When a predictor decides the outcome, maximum likelihood has no answer. Firth's method does.

# %%
import warnings
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

# %% [markdown]
# An invented trial, in which everyone on the high dose recovers.

# %%
trial = {
    "dose": factor(rep(["none", "low", "high"], each=10), levels=["none", "low", "high"]),
    "recovered": rep([1, 0, 1, 0, 1], times=[3, 7, 6, 4, 10]),
}
print(table(dose=trial["dose"], recovered=trial["recovered"]))

# %% [markdown]
# R gives this table with no warning, and its p-value suggests that the high dose does nothing.

# %%
with warnings.catch_warnings(record=True, action="always") as said:
    fit = glm("recovered ~ dose", data=trial, family=binomial)
print(f"\nWarning: {said[0].message}\n")
rprint(summary(fit).coefficients, digits=3)
print(f"\nNo finite estimate: {fit.separation}")

print("\nThe likelihood still gives the high dose a lower limit:")
rprint(confint(fit), digits=3)

# %% [markdown]
# ## Firth's method

# %%
firth = update(fit, method="firth")
print("\nFirth's estimates are finite, and so are their limits:")
rprint(summary(firth).coefficients, digits=3)
rprint(confint(firth), digits=3)
plot_effect(firth).figure.savefig(pictures / "separation_firth.png")
