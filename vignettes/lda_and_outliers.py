# %% [markdown]
# # LDA and outliers
#
# LDA against logistic regression, on simulated data with and without outliers.
#
# LDA trusts each class's mean and spread, so it does well on normal classes, and suffers from rows that lie far out
# even on their own side. Logistic regression hardly notices a row that it already gets right.

# %%
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)


def two_classes(n):
    y = rep(["a", "b"], each=n // 2)
    shift = ifelse(y == "b", 1.5, 0)
    return pd.DataFrame({"u": rnorm(n) + shift, "v": rnorm(n) + shift, "y": y})


set_seed(1)
clean = two_classes(200)
test = two_classes(20_000)
outliers = pd.DataFrame({"u": rnorm(20, mean=30), "v": rnorm(20), "y": "b"})

# %%
errors = {}
for name, train in {"clean": clean, "with outliers": pd.concat([clean, outliers])}.items():
    by_lda = predict(lda("y ~ u + v", data=train), test).class_
    by_logistic = ifelse(predict(glm("y ~ u + v", data=train, family=binomial), test) > 0, "b", "a")
    errors[name] = {"LDA": mean(by_lda != test.y), "logistic": mean(by_logistic != test.y)}

print("Test error, where the best possible is 0.144:")
rprint(pd.DataFrame(errors), digits=3)

# %% [markdown]
# The outliers turn LDA's boundary, and leave the logistic one where it was.

# %%
swayed = pd.concat([clean, outliers])
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
plot_boundary(lda("y ~ u + v", data=swayed), ax=left).set_title("LDA")
plot_boundary(glm("y ~ u + v", data=swayed, family=binomial), ax=right).set_title("Logistic regression")
figure.savefig(pictures / "outliers_boundaries.png")
