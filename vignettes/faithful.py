# %% [markdown]
# # Old Faithful
#
# Old Faithful's eruptions come in two kinds. A mixture of normal distributions finds them without labels.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

faithful = data("faithful")
set_seed(1)

# %% [markdown]
# Each row is an eruption: its length, and the wait until the next, in minutes.

# %%
fit = gaussian_mixture(faithful, k=2, covariance="separate")
print(fit)
plot(fit).figure.savefig(pictures / "faithful_ellipses.png")
plot(fit, "waiting").figure.savefig(pictures / "faithful_densities.png")

# %% [markdown]
# BIC weighs the likelihood against the number of parameters, and smaller is better. The two kinds differ in spread,
# which a common covariance can only match with a third component.

# %%
print("\nBIC by covariance and number of components:")
for covariance in "common", "separate":
    for k in 1, 2, 3:
        print(f"{covariance:>8}, k = {k}: {BIC(update(fit, k=k, covariance=covariance)):.1f}")

# %% [markdown]
# The components are the short and the long eruptions.

# %%
component = predict(fit).class_
print()
print(table(component=component, long=faithful.eruptions > 3))

# %% [markdown]
# Only an eruption between the two kinds leaves any doubt.

# %%
print("\nPosterior probabilities of three new eruptions:")
rprint(predict(fit, {"eruptions": [2.0, 2.9, 4.5], "waiting": [55, 66, 80]}).posterior.round(4))
