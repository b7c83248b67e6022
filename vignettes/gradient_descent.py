# %% [markdown]
# # Gradient descent
#
# Gradient descent and iteratively reweighted least squares (IRLS), which `glm` uses, minimise the same loss. Gradient
# descent takes many cheap steps, and IRLS a few expensive ones.

# %%
import warnings
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Default = data("Default")
model = "default ~ student + balance + income"

print("IRLS, which is Newton's method here:")
newton = glm(model, data=Default, family=binomial, trace=True)

# %% [markdown]
# The deviance is the mean loss times twice the number of rows. The largest learning rate that is guaranteed never to
# raise the loss is 4.

# %%
fixed = logistic_gd(model, Default, rate=4)
print(f"\nGradient descent at a fixed rate needs {fixed.iter} steps:")
for step_number in 1, 10, 100, fixed.iter:
    print(f"Deviance = {2 * nrow(Default) * fixed.loss[step_number]:.3f} Step - {step_number}")

# %% [markdown]
# By default the rate follows the curvature, and is cut back whenever the loss would rise.

# %%
adaptive = logistic_gd(model, Default)
print("\nThe default rate needs far fewer steps. All three agree:")
rprint(cbind(IRLS=coef(newton), fixed=coef(fixed), adaptive=coef(adaptive)), digits=3)

ax = plot(adaptive, label="default rate", ax=plot(fixed, label="rate 4"))
ax.set_xlim(-1, 40)
ax.figure.savefig(pictures / "gradient_loss.png")

# %% [markdown]
# ## Two ways to fail

# %%
print("\nOn the columns as given, incomes in the tens of thousands force tiny steps:")
with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
    raw = logistic_gd(model, Default, rate=3e-9, maxit=500, standardize=False)
print(f"Deviance = {2 * nrow(Default) * raw.loss[-1]:.0f} Step - {raw.iter}")

print("\nAnd too high a rate never settles:")
with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
    wild = logistic_gd(model, Default, rate=1000, maxit=500)
print(f"Converged: {wild.converged}. The loss ends higher than it began: {wild.loss[-1] > wild.loss[0]}.")
