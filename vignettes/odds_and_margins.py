# %% [markdown]
# # Odds ratios and marginal effects
#
# Who has health insurance? From two logistic fits to a table for a manuscript, and a forest plot.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Wage = data("Wage")
Wage = Wage.assign(insured=Wage.health_ins == "1. Yes", decades=Wage.age / 10)
crude = glm("insured ~ jobclass", data=Wage, family=binomial)
adjusted = update(crude, ". ~ . + education + decades + I((decades - 4)^2)")
fits = {"Crude": crude, "Adjusted": adjusted}
print(kable(fits, exponentiate=True, conf_int=True, digits=2))
print(Anova(adjusted))
rprint(pseudo_r2(adjusted), digits=3)

# %% [markdown]
# An odds ratio is hard to read, above all for a curve. Marginal effects are changes in the probability itself.

# %%
margins = avg_slopes(adjusted, variables=["jobclass", "decades"], vcov="HC3")
print(kable(margins[["term", "contrast", "estimate", "conf_low", "conf_high"]], digits=3))
plot_coef(fits, exponentiate=True).figure.savefig(pictures / "insurance_odds.png")
