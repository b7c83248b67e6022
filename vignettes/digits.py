# %% [markdown]
# # Handwritten digits
#
# Digits of 8 × 8 pixels, in grey and in colour, read by four classifiers.

# %%
import warnings
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

digits = data("digits")
grey = digits.drop(columns="digit").to_numpy().reshape(-1, 8, 8) / 16
labels = digits.digit.array
plot_images(grey[:20], labels=labels[:20]).savefig(pictures / "digits.png")

# %% [markdown]
# Each digit is also written in an ink of a random colour, which says nothing about it.

# %%
set_seed(1)
inks = 0.3 + 0.7 * runif(3 * len(grey)).reshape(-1, 1, 1, 3)
coloured = 1 - grey[..., None] * inks
is_training = runif(len(grey)) < 2 / 3
truth = labels[~is_training]

# %% [markdown]
# Some pixels are always blank, and are left out with a warning. Others are blank in every image of one digit, so
# QDA needs shrinkage. Each pair of digits can be separated by a plane, so without the penalty `decay` the coefficients
# of the softmax regression would grow without limit.

# %%
models = {
    "LDA": lambda x, y: lda(x, y, shrinkage="auto"),
    "QDA": lambda x, y: qda(x, y, shrinkage=0.3),
    "softmax": lambda x, y: multinom(x, y, decay=0.1),
    "kNN": lambda x, y: knn_model(x, y, k=3),
}
fits = {}
for kind, images in ("grey", grey), ("coloured", coloured):
    print(f"Accuracy on {len(truth)} {kind} test digits:")
    for name, model in models.items():
        with warnings.catch_warnings(action="ignore", category=RankWarning):
            fit = fits[kind, name] = model(images[is_training], labels[is_training])
        print(f"  {name:8}{accuracy(predict(fit, images[~is_training], type='class'), truth=truth):.2f}")

# %% [markdown]
# LDA's mistakes, its class means, and the digits on its first two discriminants.

# %%
fit = fits["grey", "LDA"]
predicted = predict(fit, grey[~is_training], type="class").array
is_wrong = predicted != truth
captions = [f"{right} as {wrong}" for right, wrong in zip(truth[is_wrong], predicted[is_wrong], strict=True)]
plot_images(coloured[~is_training][is_wrong], labels=captions).savefig(pictures / "digits_mistakes.png")
plot_images(fit.means).savefig(pictures / "digits_means.png")
plot(fit, dimen=2).figure.savefig(pictures / "digits_discriminants.png")
