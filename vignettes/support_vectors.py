# %% [markdown]
# # Support vector machines
#
# The lab of chapter 9 of An Introduction to Statistical Learning. It prints what R prints.
#
# ## A linear boundary
#
# Twenty points in two classes, which no line can part. `cost` is the price of a point on the wrong side of the margin.
# The points on or within the margin are the support vectors, and they alone decide where the line goes.

# %%
from statclf.r import *

set_seed(1)
x = matrix(rnorm(20 * 2), ncol=2)
y = rep(c(-1, 1), each=10)
x[y == 1] += 1
overlapping = data_frame(x=x, y=factor(y))
narrow = svm("y ~ .", data=overlapping, kernel="linear", cost=10, scale=False)
rprint(narrow.index)
rprint(summary(narrow))

# %% [markdown]
# A lower cost widens the margin, so that more points are support vectors. The pictures show them as crosses.

# %%
wide = update(narrow, cost=0.1)
rprint(wide.index)
png("margins.png", 1100, 440)
par(mfrow=c(1, 2))
plot(narrow, overlapping, main="Cost 10")
plot(wide, overlapping, main="Cost 0.1")
dev_off()

# %% [markdown]
# `tune` chooses the cost by ten-fold cross-validation, and keeps the best model.

# %%
set_seed(1)
costs = c(0.001, 0.01, 0.1, 1, 5, 10, 100)
tuned = tune(svm, "y ~ .", data=overlapping, kernel="linear", ranges={"cost": costs})
rprint(summary(tuned))
rprint(summary(tuned.best_model))

# %% [markdown]
# On new points, the chosen cost makes fewer mistakes than a much lower one.

# %%
new_x = matrix(rnorm(20 * 2), ncol=2)
new_y = sample(c(-1, 1), 20, replace=True)
new_x[new_y == 1] += 1
new_points = data_frame(x=new_x, y=factor(new_y))
for fit in tuned.best_model, update(narrow, cost=0.01):
    rprint(table(predict=predict(fit, new_points), truth=new_points.y))

# %% [markdown]
# Moved a little further apart, the classes can just be parted. A huge cost then allows no error, but leaves a thin
# margin that rests on three points. A cost of 1 gives up one point for a wider margin, which should predict better.

# %%
x[y == 1] += 0.5
separable = data_frame(x=x, y=factor(y))
png("separable.png", 1100, 440)
par(mfrow=c(1, 2))
for cost in 1e5, 1:
    fit = svm("y ~ .", data=separable, kernel="linear", cost=cost)
    rprint(summary(fit))
    plot(fit, separable, main=f"Cost {cost:,.0f}")
dev_off()

# %% [markdown]
# ## A curved boundary
#
# Here one class lies on both sides of the other. The radial kernel lets the boundary bend, and bend more sharply as
# `gamma` grows. A huge cost again chases single points.

# %%
set_seed(1)
x = matrix(rnorm(200 * 2), ncol=2)
x[:100] += 2
x[100:150] -= 2
y = rep(c(1, 2), c(150, 50))
clouds = data_frame(x=x, y=factor(y))
train = sample(200, 100)
training = rows(clouds, train)
test = rows(clouds, -train)
radial = svm("y ~ .", data=training, kernel="radial", gamma=1, cost=1)
rprint(summary(radial))
png("radial.png", 1100, 440)
par(mfrow=c(1, 2))
plot(radial, training, main="Cost 1")
plot(update(radial, cost=1e5), training, main="Cost 100,000")
dev_off()

# %% [markdown]
# `tune` tries every pair of a cost and a gamma.

# %%
set_seed(1)
grid = {"cost": c(0.1, 1, 10, 100, 1000), "gamma": c(0.5, 1, 2, 3, 4)}
tuned = tune(svm, "y ~ .", data=training, kernel="radial", ranges=grid)
rprint(summary(tuned))
rprint(table(true=test.y, pred=predict(tuned.best_model, test)))

# %% [markdown]
# ## ROC curves
#
# A point's decision value says on which side of the boundary it lies, and how far. It is positive for the first class
# here, so its negative is a score for the second. A gamma of 50 looks better on the training rows, and is worse on the
# test rows.


# %%
def roc_curve(fit, cases):
    decision_values = predict(fit, cases, type="decision")
    return performance(prediction(-decision_values, cases.y), "tpr", "fpr")


smooth = update(radial, gamma=2)
wiggly = update(radial, gamma=50)
png("svm_roc.png", 900, 440)
par(mfrow=c(1, 2))
for name, cases in ("Training data", training), ("Test data", test):
    plot(roc_curve(smooth, cases), main=name)
    plot(roc_curve(wiggly, cases), add=True, col="red")
    legend("bottomright", legend=c("gamma = 2", "gamma = 50"), col=c("black", "red"), lty=1)
dev_off()

# %% [markdown]
# ## Three classes
#
# With more classes, `svm` fits a machine for each pair of them, and lets these vote.

# %%
set_seed(1)
third = matrix(rnorm(50 * 2), ncol=2)
third[:, 1] += 2
three = data_frame(x=rbind(x, third), y=factor(c(y, rep(0, 50))))
png("three_classes.png")
plot(svm("y ~ .", data=three, kernel="radial", cost=10, gamma=1), three)
dev_off()

# %% [markdown]
# ## Gene expression
#
# `Khan` has the expression of 2,308 genes in tumours of four kinds: 63 for training and 20 for testing. With far more
# variables than cases, a flat boundary already parts the training classes, and a curved one could add nothing.

# %%
Khan = data("Khan")
rprint(table(training=Khan["ytrain"]))
rprint(table(test=Khan["ytest"]))
tumours = data_frame(x=Khan["xtrain"], y=factor(Khan["ytrain"]))
by_genes = svm("y ~ .", data=tumours, kernel="linear", cost=10)
rprint(summary(by_genes))
rprint(table(fitted=fitted(by_genes), truth=tumours.y))

# %% [markdown]
# So a perfect score on the training rows proves nothing. Of the 20 new tumours, it gets two wrong.

# %%
new_tumours = data_frame(x=Khan["xtest"], y=factor(Khan["ytest"]))
rprint(table(predicted=predict(by_genes, new_tumours), truth=new_tumours.y))
