# %% [markdown]
# # From a comparison to a saved model
#
# Choose a model and a cutoff for Default on held-out probabilities, save it, and score with it elsewhere.

# %%
import subprocess
import sys
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

Default = data("Default")
model = "default ~ balance + student"
fits = {"logistic": glm(model, data=Default, family=binomial), "LDA": lda(model, data=Default)}
set_seed(1)
comparison = cross_validate(fits, metric=["brier", "auc"], stratify=True)
print(comparison)

# %% [markdown]
# Each row's probability comes from a model that never saw it. A missed default costs five times a false alarm.

# %%
held_out = comparison["logistic"].probabilities["Yes"]
curve = roc(Default.default, held_out)
print(ci_auc(curve))
best = coords(curve, "best", best_weights=[5, mean(Default.default == "Yes")])
rprint(best, digits=3)
cutoff = round(best.threshold.iloc[0], 2)

check = calibration(Default.default, held_out)
print(f"Calibration: intercept {check.intercept:.2f}, slope {check.slope:.2f}")
plot(check).figure.savefig(pictures / "default_calibration.png")

# %% [markdown]
# The file holds no customer's data. A second process loads it, and scores one record.

# %%
save_model(fits["logistic"], "default.json")
service = f"""
from statclf import load_model, predict
model = load_model("default.json")
record = {{"balance": 1900, "student": "Yes", "name": "not used"}}
print(round(predict(model, record, type="prob").Yes[0], 3), predict(model, record, type="class", cutoff={cutoff})[0])
"""
print(subprocess.check_output([sys.executable, "-c", service], text=True), end="")
