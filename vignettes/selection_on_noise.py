# %% [markdown]
# # Selection on noise
#
# The wrong and the right way to cross-validate a selection, on pure noise, where the true error is 50%.

# %%
from pathlib import Path

import pandas as pd

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

set_seed(1)
noise = pd.DataFrame(rnorm(60 * 2000).reshape(60, 2000)).add_prefix("x").assign(y=rep(["a", "b"], 30))

# %% [markdown]
# Among 2,000 columns, some follow the classes by chance.

# %%
best = filter_features("y ~ .", noise, method="correlation", top=10)
fit = lda(best.formula, data=noise)
plot(fit).figure.savefig(pictures / "selection_by_chance.png")

# %%
print("Selecting first. The filter has seen the held-out rows, so the score is falsely good.")
wrong = cross_validate(fit)
print(wrong)

# %%
print("\nSelecting inside each fold, from its training rows alone, shows that there is nothing to find.")
print(cross_validate(fit, select=best, folds=wrong.folds))
