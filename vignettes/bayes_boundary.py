# %% [markdown]
# # The Bayes boundary and LDA's
#
# Draw data from known normal classes, and see how near LDA comes to the best classifier there is.

# %%
from pathlib import Path

import pandas as pd

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

# %% [markdown]
# With one predictor, the Bayes boundary lies where the two densities cross.

# %%
set_seed(1)
truth = gaussian_classes(pd.DataFrame({"x": [-1.25, 1.25]}, index=["left", "right"]), 1)
fit = lda("class ~ x", data=simulate(truth, 40))
for model in truth, fit:
    plane = boundary(model)
    print(f"The boundary of {model.call.name} is at x = {-plane['(Intercept)'].iloc[0] / plane.x.iloc[0]:.3f}.")
plot_boundary({"Bayes": truth, "LDA": fit}).figure.savefig(pictures / "bayes_one_predictor.png")

# %% [markdown]
# With two predictors and three classes, there is a line for each pair.

# %%
means = pd.DataFrame({"x1": [-1.5, 1.5, 1.5], "x2": [-1, -1, 2]}, index=["a", "b", "c"])
truth = gaussian_classes(means, [[1, 0.5], [0.5, 1]])
fits = {"Bayes": truth, "LDA": lda("class ~ x1 + x2", data=simulate(truth, 60))}
plot_boundary(fits).figure.savefig(pictures / "bayes_two_predictors.png")

test = simulate(truth, 10_000)
for name, model in fits.items():
    print(f"Test error of {name}: {1 - accuracy(predict(model, test, type='class'), truth=test['class']):.4f}")
