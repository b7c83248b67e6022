# %% [markdown]
# # Trees, forests and boosting
#
# The lab of chapter 8 of An Introduction to Statistical Learning, without its last part on BART. The single trees
# print what R prints. Forests and boosting run on scikit-learn, whose random draws are not R's, so their figures are
# near R's, and may change a little with its version.
#
# ## A classification tree
#
# Which shops sell many car seats? `Sales` defines the class, so it must not be a predictor.

# %%
from statclf.r import *

Carseats = data("Carseats")
Carseats = data_frame(Carseats, High=factor(ifelse(Carseats.Sales <= 8, "No", "Yes")))
every_shop = tree("High ~ . - Sales", Carseats)
rprint(summary(every_shop))
rprint(every_shop)

# %% [markdown]
# `plot` draws the branches, and `text` labels them. A shop goes left where the condition holds, and a long branch
# marks a split that gains much. `pretty=0` spells out the levels of a factor.

# %%
plot(every_shop)
text(every_shop, pretty=0).figure.savefig("carseats_tree.png")

# %% [markdown]
# The summary's error rate of 9% is that of the rows which the tree has seen. Half of the shops, held out, give a fairer
# one. Some leaves have as many shops of each class. `predict` decides those at random, as R does.

# %%
set_seed(2)
train = sample(nrow(Carseats), 200)
test_shops = rows(Carseats, -train)
grown = tree("High ~ . - Sales", Carseats, subset=train)


def show_test_errors(fit):
    predicted = predict(fit, test_shops, type="class")
    rprint(table(predicted=predicted, truth=test_shops.High))
    cat("Accuracy:", mean(predicted == test_shops.High), "\n")


show_test_errors(grown)

# %% [markdown]
# ## Pruning
#
# If each leaf has a cost `k`, some subtree is best. `cv_tree` cross-validates these subtrees. With `prune_misclass`,
# its `dev` counts the wrong classes.

# %%
set_seed(7)
validated = cv_tree(grown, FUN=prune_misclass)
rprint(validated)
png("carseats_pruning.png", 900, 420)
par(mfrow=c(1, 2))
plot(validated.size, validated.dev, type="b", xlab="Leaves", ylab="Errors")
plot(validated.k, validated.dev, type="b", xlab="Cost of a leaf", ylab="Errors")
dev_off()

# %% [markdown]
# Nine leaves make the fewest errors. That tree is easier to read, and does as well on the test shops as larger ones.

# %%
nine_leaves = prune_misclass(grown, best=9)
plot(nine_leaves)
text(nine_leaves, pretty=0).figure.savefig("carseats_pruned.png")
show_test_errors(nine_leaves)
show_test_errors(prune_misclass(grown, best=14))

# %% [markdown]
# ## A regression tree
#
# Each leaf predicts the mean house value of its suburbs, and the deviance is the sum of squared errors.

# %%
Boston = data("Boston")
set_seed(1)
train = sample(nrow(Boston), nrow(Boston) / 2)
test_suburbs = rows(Boston, -train)
values = tree("medv ~ .", Boston, subset=train)
rprint(summary(values))
validated = cv_tree(values)
rprint(validated.dev)
five_leaves = prune_tree(values, best=5)

png("boston_trees.png", 1100, 800)
par(mfrow=c(2, 2))
plot(values, main="The whole tree")
text(values)
plot(five_leaves, main="Pruned to five leaves")
text(five_leaves)
plot(validated.size, validated.dev, type="b", xlab="Leaves", ylab="Cross-validated deviance")
plot(predict(values, test_suburbs), test_suburbs.medv, xlab="Predicted", ylab="Observed")
abline(0, 1)
dev_off()

# %% [markdown]
# Cross-validation prefers the whole tree. Its mean squared error on the test suburbs is the figure to beat.


# %%
def test_error(fit, **options):
    return mean((predict(fit, test_suburbs, **options) - test_suburbs.medv) ** 2)


cat("Test error of the tree:", test_error(values), "\n")

# %% [markdown]
# ## Bagging and random forests
#
# Bagging averages trees that are grown on bootstrap samples. It is a forest in which every split may use all 12
# predictors. The printout's error is that of the rows which each tree's sample left out. R's test errors are 23.4, and
# 25.8 with only 25 trees.

# %%
set_seed(1)
bagged = randomForest("medv ~ .", data=Boston, subset=train, mtry=12)
rprint(bagged)
cat("Test error of bagging:", test_error(bagged), "\n")
cat("With 25 trees:", test_error(update(bagged, ntree=25)), "\n")
png("boston_bagging.png")
plot(predict(bagged, test_suburbs), test_suburbs.medv, xlab="Predicted by bagging", ylab="Observed")
abline(0, 1)
dev_off()

# %% [markdown]
# A random forest lets each split choose among only `mtry` predictors. Its trees are then less alike, so averaging them
# gains more. R's test error is 20.1.

# %%
set_seed(1)
forest = randomForest("medv ~ .", data=Boston, subset=train, mtry=6, importance=True)
cat("Test error of the forest:", test_error(forest), "\n")

# %% [markdown]
# A forest cannot be drawn, but it can say what it relies on. `%IncMSE` measures how much worse it predicts when a
# variable is shuffled, and `IncNodePurity` is what the splits on that variable have gained. By both, the number of
# rooms and the share of poorer households matter most.

# %%
rprint(importance(forest).nlargest(2, "IncNodePurity"))
png("boston_importance.png", 900, 480)
varImpPlot(forest)
dev_off()

# %% [markdown]
# ## Boosting
#
# Boosting adds small trees one by one, each fitted to what the earlier ones left unexplained and then shrunk. The book
# grows 5,000, and a thousand do nearly as well. With those, R's test error is 18.3 at either rate of shrinking.

# %%
set_seed(1)
boosted = gbm("medv ~ .", data=rows(Boston, train), distribution="gaussian", n_trees=1000, interaction_depth=4)
cat("Test error of boosting:", test_error(boosted, n_trees=1000), "\n")
cat("With a shrinkage of 0.2:", test_error(update(boosted, shrinkage=0.2), n_trees=1000), "\n")

# %% [markdown]
# `summary` ranks the variables by their influence. A partial plot shows the prediction against one of them, averaged
# over the rest: values rise with the number of rooms, and fall as poverty rises.

# %%
png("boston_boosting.png", 1200, 420)
par(mfrow=c(1, 3))
rprint(head(summary(boosted), 2))
plot(boosted, i="rm")
plot(boosted, i="lstat")
dev_off()
