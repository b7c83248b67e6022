# %% [markdown]
# # Iris
#
# Three species of iris, told apart by LDA and by nearest neighbours.

# %%
from pathlib import Path

from statclf import *

pictures = Path("pictures")
pictures.mkdir(exist_ok=True)

iris = data("iris")
# pairs(iris[, -5], col = iris$Species)
pairs(iris, by="Species").figure.savefig(pictures / "iris_pairs.png")

# %% [markdown]
# ## Linear discriminant analysis
#
# The first discriminant does nearly all the work.

# %%
# fit = lda(Species ~ ., data = iris); fit
fit = lda("Species ~ .", data=iris)
print(fit)
# table(predicted = predict(fit)$class, actual = iris$Species)
print(table(predicted=predict(fit).class_, actual=iris.Species))
# plot(fit)
plot(fit).figure.savefig(pictures / "iris_discriminants.png")

# %% [markdown]
# ## Nearest neighbours

# %%
print("\nThree nearest neighbours, on the half that they haven't seen:")
# set.seed(1); train = sample(150, 75)
set_seed(1)
train = sample(150, 75)
# X = scale(iris[, -5])
X = scale(iris.drop(columns="Species"))
# predicted = knn(X[train, ], X[-train, ], iris$Species[train], k = 3)
predicted = knn(rows(X, train), rows(X, -train), rows(iris.Species, train), k=3)
# table(predicted, actual = iris$Species[-train])
print(table(predicted, actual=rows(iris.Species, -train)))

# %% [markdown]
# In two of the variables, the neighbours' regions can be drawn.

# %%
neighbours = knn_model("Species ~ scale(Petal.Length) + scale(Petal.Width)", iris, k=3, subset=train)
plot_boundary(neighbours).figure.savefig(pictures / "iris_neighbours.png")
