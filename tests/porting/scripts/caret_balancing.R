library(caret)
library(MASS)
library(pROC)

# Classes are balanced within each resample. Each runif shows where the random stream stands.
women <- Pima.tr[1:60, ]
set.seed(1)
down <- train(type ~ glu + bmi, data = women, method = "glm", metric = "logLoss",
              trControl = trainControl("cv", 3, sampling = "down", classProbs = TRUE, summaryFunction = mnLogLoss))
down
coef(down$finalModel)
runif(1)
up <- train(type ~ npreg + age, data = women, method = "knn", preProcess = c("center", "scale"),
            tuneGrid = data.frame(k = c(2, 4)), trControl = trainControl("cv", 3, sampling = "up"))
up
up$preProcess$mean
predict(up$finalModel, data.frame(npreg = 0:1, age = 0))
runif(1)
once <- train(type ~ glu, data = women, method = "lda", trControl = trainControl("none", sampling = "down"))
once
once$finalModel$means

# The names of the rows that were left out
few <- train(mpg ~ wt, data = mtcars[1:6, ], method = "lm", trControl = trainControl("LOOCV"))
few$pred
several <- train(dist ~ speed, data = cars[1:12, ], method = "knn", tuneLength = 2, trControl = trainControl("LOOCV"))
rownames(several$pred)

# The calls in the printouts of several fits
plain <- trainControl("cv", 3)
one <- train(type ~ glu, data = women, method = "lda", trControl = plain)
two <- train(type ~ bmi, data = women, method = "lda", trControl = plain)
both <- resamples(list(glu = one, bmi = two))
both
summary(both, metric = "Kappa")

# Precision and recall are about the first level.
guess <- factor(ifelse(women$glu > 130, "Yes", "No"))
c(precision(guess, women$type), recall(guess, women$type), F_meas(data = guess, reference = women$type, beta = 2))
precision(table(guess, women$type), relevant = "Yes")
never <- factor(rep("Yes", 60), levels = c("No", "Yes"))
c(precision(never, women$type), recall(never, women$type), F_meas(never, women$type), recall(guess, never))
mnLogLoss(data.frame(obs = factor(c("a", "b")), a = c(0, 0.2), b = c(1, 0.8)), lev = c("a", "b"))

# Neighbours with no tuning
votes <- knn3(type ~ npreg, data = women, k = 2)
votes
predict(votes, Pima.te[1:12, ])
runif(1)
table(predict(votes, Pima.te, type = "class"))
runif(1)
means <- knnreg(as.matrix(cars["speed"]), cars$dist, k = 5)
means
predict(means, cars[c(10, 30), "speed", drop = FALSE])

# A curve of two quoted columns, and one that draws itself
auc(roc(women, "type", "glu"))
roc(women$type, women$glu, plot = TRUE, legacy.axes = TRUE, percent = TRUE, col = "red")
