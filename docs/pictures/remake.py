"""Draw the README's picture: python docs/pictures/remake.py"""

from pathlib import Path

import matplotlib.pyplot as plt

from statclf import binomial, data, glm, plot_boundary, plot_effect, qda

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
plot_boundary(qda("Species ~ Petal.Length + Sepal.Width", data=data("iris")), ax=left)
fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
plot_effect(fit, "balance", by="student", ax=right)
left.set_title("plot_boundary(fit)", family="monospace", fontsize="medium")
right.set_title('plot_effect(fit, "balance", by="student")', family="monospace", fontsize="medium")
figure.savefig(Path(__file__).with_name("boundary-and-effect.png"), dpi=90)
