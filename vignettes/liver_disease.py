# %% [markdown]
# # From a table with gaps and repeated patients to a saved model
#
# The Mayo Clinic followed 312 patients with a disease of the liver, and took their blood at each visit. From one
# visit's results, we predict whether the patient will die within two years. A visit is left out if the patient's
# follow-up ended sooner for another reason, since its outcome is unknown. A real study would use a survival model,
# which can keep those visits.

# %%
from pathlib import Path

import numpy as np

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

pbcseq = data("pbcseq")
ends_soon = pbcseq["futime"] - pbcseq["day"] < 730
dies_soon = ends_soon & (pbcseq["status"] == 2)
visits = rows(pbcseq.assign(outcome=np.where(dies_soon, "dead", "alive")), dies_soon | ~ends_soon)
print(f"{len(visits)} visits of {visits['id'].nunique()} patients")
print(table(visits["outcome"]))
rprint(visits[["bili", "albumin", "protime", "chol", "ascites"]].isna().sum())

# %% [markdown]
# ## Gaps
#
# A model with cholesterol would lose two visits in five, and warn of it. `impute` fills each gap with the median.
# It is part of the model, so each fold learns its own median, and the saved file keeps it.

# %%
start = "outcome ~ bili + age + albumin + log(protime) + log(impute(chol)) + impute(ascites)"
fit = glm(start, data=visits, family=binomial)
print(nobs(fit))

# %% [markdown]
# ## Tuning
#
# Is the log odds straight in bilirubin, or curved? The candidates go from simple to flexible, and `rule="one_se"` takes
# the first that is nearly as good as the best. A patient's visits are alike, so `groups` keeps them in one fold.
# `stratify` gives each fold its share of the deaths.

# %%
formulas = [". ~ .", ". ~ . - bili + ns(log(bili), 2)", ". ~ . - bili + ns(log(bili), 4)"]
set_seed(1)
tuned = tune(fit, formula=formulas, metric="log_loss", rule="one_se", K=5, groups="id", stratify=True)
print(tuned)

# %% [markdown]
# ## An honest score
#
# `cross_validate` repeats the tuning in each fold, and scores its choice on patients who had no part in it. Harrell's
# bootstrap is another way to the same end. It resamples whole patients. Ten samples keep this quick, but a report
# would use the default of 200.

# %%
set_seed(2)
validation = cross_validate(tuned, K=5, groups="id", stratify=True, metric=["auc", "brier"])
print(validation)
print(optimism(tuned, metric="auc", R=10, groups="id"))

# %% [markdown]
# The result has each visit's held-out probability and its true outcome. The interval of the area allows for the
# repeated visits.

# %%
curve = roc(validation)
print(ci_auc(curve))
curves = {"model": curve, "bilirubin alone": roc(visits["outcome"], visits["bili"])}
plot(curves).figure.savefig(pictures / "liver_roc.png")

# %%
check = calibration(validation)
print(f"Calibration: intercept {check.intercept:.2f}, slope {check.slope:.2f}")
plot(check).figure.savefig(pictures / "liver_calibration.png")

# %% [markdown]
# ## An odds ratio
#
# A spline's coefficients mean nothing one at a time. So we compare the risk at two values of bilirubin, 1 and 4 mg/dl.

# %%
change = avg_comparisons(tuned.fit, variables={"bili": [1, 4]}, comparison="lnor", vcov="~id")
rprint(np.exp(change[["estimate", "conf_low", "conf_high"]]), digits=3)

# %% [markdown]
# ## A cutoff, and the saved model
#
# To miss a death is worse than a false alarm, so the cutoff should be low. The file keeps the cutoff and the medians,
# and no patient's record.

# %%
rprint(coords(curve, [0.1, 0.2, 0.5], ret=["threshold", "sensitivity", "specificity", "ppv"]), digits=2)
save_model(tuned, "liver.json", cutoff=0.1)

model = load_model("liver.json")
visit = {"bili": 4.0, "age": 55, "albumin": 3.2, "protime": 11.5, "chol": None, "ascites": None}
risk = predict(model, visit, type="prob")["dead"].iloc[0]
print(f"Risk {risk:.2f}, so the class is {predict(model, visit, type='class').iloc[0]}")
