# %% [markdown]
# # Handwritten digits
#
# Handwritten digits of 8 × 8 pixels, read by softmax regression, LDA and nearest neighbours.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

digits = data("digits")
pixels = digits.drop(columns="digit")

print(f"Row 1 is a {digits.digit.loc[1]}:")
for line in pixels.loc[1].to_numpy().reshape(8, 8):
    print("".join(" .+#"[min(ink // 4, 3)] * 2 for ink in line).rstrip())

# %%
set_seed(1)
train = sample(nrow(digits), 1200)
training, test = rows(digits, train), rows(digits, -train)

# Some plane divides each pair of digits, so without a decay the coefficients would grow for ever.
softmax_fit = multinom("digit ~ .", data=training, decay=1)
knn_fit = knn_model("digit ~ .", data=training, k=3)
# LDA divides by each pixel's spread, so it alone needs the pixels that are always blank left out.
lda_fit = lda("digit ~ .", data=training.loc[:, training.nunique() > 1])

# %%
predictions = {
    "softmax": predict(softmax_fit, test),
    "LDA": predict(lda_fit, test).class_,
    "kNN": predict(knn_fit, test),
}
print(f"\nAccuracy on {nrow(test)} test digits:")
for name, predicted in predictions.items():
    print(f"{name:8}{accuracy(predicted, truth=test.digit):.3f}")

print()
print(table(softmax=predictions["softmax"], truth=test.digit))

# %% [markdown]
# The first two of LDA's nine discriminants already set several digits apart.

# %%
plot(lda_fit, dimen=2).figure.savefig(pictures / "digits_discriminants.png")
