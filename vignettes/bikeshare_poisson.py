# %% [markdown]
# # Poisson regression
#
# Hourly bike rentals are counts, which suggests Poisson regression. These counts also need an estimated dispersion.

# %%
from pathlib import Path

import numpy as np

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Bikeshare = data("Bikeshare")
model = "bikers ~ mnth + hr + workingday + temp + weathersit"

print("The share of hours for which a linear model predicts fewer than no riders:")
rprint(mean(fitted(lm(model, data=Bikeshare)) < 0), digits=3)

# %%
fit = glm(model, data=Bikeshare, family=poisson)
print("\nA Poisson model multiplies. The weather's factors, against a clear day:")
rprint(np.exp(coef(fit).filter(like="weathersit")), digits=3)
print()
print(drop1(fit, test="Chisq"))

# %% [markdown]
# The counts vary far more than Poisson counts would, so the p-values above are too small.

# %%
quasi = update(fit, family=quasipoisson)
print("\nThe dispersion, which a Poisson model takes to be 1:")
rprint(summary(quasi).dispersion, digits=4)
print("\nAllowing for it, a working day makes no clear difference:")
print(drop1(quasi, test="F"))

# %% [markdown]
# Rentals peak as people go to work, and again as they come home. Warmth multiplies all hours by one factor.

# %%
plot_effect(quasi, "hr", by="temp", points=False).figure.savefig(pictures / "bikeshare_hours.png")
