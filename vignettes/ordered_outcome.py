# %% [markdown]
# # An ordered outcome
#
# Low, middling or high sales of car seats, by a proportional odds model.

# %%
from pathlib import Path

import pandas as pd

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Carseats = data("Carseats")
Carseats = Carseats.assign(Band=pd.cut(Carseats.Sales, [-1, 6, 9, 20], labels=["low", "middling", "high"]))
fit = polr("Band ~ Price + ShelveLoc + Advertising", data=Carseats)
print(summary(fit))
print(drop1(fit, test="Chisq"))

# %% [markdown]
# What a good shelf does to the probability of each band.

# %%
changes = avg_comparisons(fit, variables="ShelveLoc")
print(kable(changes[["contrast", "group", "estimate", "conf_low", "conf_high"]], digits=3))
plot_effect(fit, "Price").figure.savefig(pictures / "sales_by_price.png")
