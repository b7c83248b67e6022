# %% [markdown]
# # Polynomial regression
#
# What degree of polynomial is needed to predict the fuel economy of the cars in Auto?

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Auto = data("Auto")

fits = [lm(f"mpg ~ poly(horsepower, {degree})", data=Auto) for degree in range(1, 5)]
print(summary(fits[1]))
plot_effect(fits[1]).figure.savefig(pictures / "auto_curve.png")

# %% [markdown]
# The quadratic term improves the fit, and the terms of degree 3 and 4 do not.

# %%
print(anova(*fits))

print("\nLeave-one-out errors agree:")
rprint([cv_glm(Auto, fit).delta[0] for fit in fits])

# %%
print("\nWhere a new car's mpg should lie, at 98 and 200 horsepower:")
rprint(predict(fits[1], {"horsepower": [98, 200]}, interval="prediction"))

# %% [markdown]
# The residuals of the quadratic fit show no curve, but their spread grows with the fitted value.

# %%
print("\nThe cars that sway the fit most:")
influence = cbind(leverage=hatvalues(fits[1]), studentised=rstudent(fits[1]), cook=cooks_distance(fits[1]))
rprint(influence.nlargest(3, "cook"), digits=3)
plot(fits[1]).figure.savefig(pictures / "auto_diagnostics.png")
