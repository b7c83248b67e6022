# %% [markdown]
# # Overdispersed counts
#
# Hourly bike hires vary far more than a Poisson model allows, and the hours of one day go together.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Bikeshare = data("Bikeshare")
model = "bikers ~ temp + workingday + factor(hr)"
plain = glm(model, data=Bikeshare, family=poisson)
wider = glm_nb(model, data=Bikeshare)
print(f"theta = {wider.theta:.2f} (standard error {wider.SE_theta:.2f})")
print(f"AIC: Poisson {AIC(plain):.0f}, negative binomial {AIC(wider):.0f}")

# %% [markdown]
# Clustering by day widens the interval of a working day's rate ratio fifteenfold. The negative binomial model gives the
# quiet hours more weight, and so estimates another ratio.

# %%
for name, fit, errors in ("Poisson", plain, None), ("Poisson", plain, "~ day"), ("Negative binomial", wider, "~ day"):
    line = (
        tidy(fit, conf_int=True, conf_method="wald", exponentiate=True, vcov=errors).set_index("term").loc["workingday"]
    )
    kind = "clustered by day" if errors else "model's errors"
    print(f"{name}, {kind}: {line.estimate:.3f} ({line.conf_low:.3f} to {line.conf_high:.3f})")

print(kable(avg_predictions(wider, variables={"temp": [0.2, 0.5, 0.8]}, vcov="~ day").iloc[:, :3], digits=1))
plot_effect(wider, "temp", at={"hr": "17"}, vcov="~ day", points=False).figure.savefig(pictures / "hires_by_warmth.png")
