library(caret)

# Bootstrap samples, with tied votes. Each runif shows where the random stream stands.
set.seed(1)
train <- iris[seq(1, 150, by = 2), ]
near <- train(Species ~ Sepal.Length + Sepal.Width, data = train, method = "knn", preProc = c("scale", "center"),
              tuneGrid = data.frame(k = c(6, 2, 4)),
              trControl = trainControl(number = 6, savePredictions = "final", selectionFunction = "oneSE"))
runif(1)
near
near$bestTune
near$resample
head(near$pred, 3)
near$finalModel
table(predict(near, iris))
predict(near, iris[c(52, 120), ], type = "prob")
runif(1)
confusionMatrix(near, norm = "average")
getTrainPerf(near)
near$control$index$Resample2[1:8]

# Dummies, a curve's area, and the trace
cars <- transform(mtcars, cyl = factor(cyl), am = ifelse(am == 1, "manual", "auto"))
by.roc <- trainControl("repeatedcv", 2, 2, classProbs = TRUE, summaryFunction = twoClassSummary, verboseIter = TRUE)
set.seed(2)
logit <- train(form = am ~ cyl + log(hp), data = cars, method = "glm", family = binomial, metric = "ROC", trControl = by.roc)
logit$results
summary(logit)$coefficients
varImp(logit)
predict(logit, cars[1:2, ], type = "prob")
set.seed(2)
flat <- train(cars[c("wt", "qsec")], cars$am, "lda", trControl = by.roc, metric = "ROC")
varImp(flat, scale = FALSE)
resamples(list(logit = logit, lda = flat))$values
summary(resamples(list(logit = logit, lda = flat)))$statistics$ROC

# A rare level makes some of R's discriminants fail
cars$carb <- factor(cars$carb)
train(am ~ carb + wt, cars, method = "lda", trControl = trainControl("cv", 4))$resample
curved <- train(Species ~ ., iris, method = "qda", trControl = trainControl("none"))
curved
varImp(curved)
summary(curved)
runif(1)

# Numbers, with gaps
air <- airquality[1:40, ]
line <- train(Temp ~ Ozone + Wind, air, method = "lm", weights = Day, na.action = na.omit, trControl = trainControl("LOOCV"))
line
predict(line, air[4:6, ])
head(resid(line), 3)
errors <- function(data, lev = NULL, model = NULL) c(Worst = max(abs(data$obs - data$pred)))
filled <- train(Temp ~ Ozone + Wind, air, method = "knn", tuneLength = 2, metric = "Worst", maximize = FALSE,
                na.action = na.pass, preProcess = c("medianImpute", "range"),
                trControl = trainControl("LGOCV", 3, p = 0.7, summaryFunction = errors, returnResamp = "all"))
filled
filled$resample
predict(filled, air[4:6, ], na.action = na.pass)

# Penalties, whose late digits differ
halves <- trainControl("cv", index = list(odd = seq(1L, 31L, 2L), even = seq(2L, 32L, 2L)))
net <- train(mpg ~ wt + qsec + cyl, cars, method = "glmnet", tuneLength = 2, trControl = halves)
signif(net$results[1:3], 3)
net$bestTune
ridge <- train(mpg ~ wt + qsec, cars, method = "glmnet", tuneGrid = expand.grid(alpha = 0, lambda = c(0.01, 0.1)), trControl = halves)
round(ridge$results$RMSE, 2)
ridge$bestTune
soft <- train(Species ~ Sepal.Width, train, method = "multinom", trace = FALSE, trControl = trainControl("cv", 2))
soft
round(varImp(soft, scale = FALSE)$importance, 1)
varImp(lm(mpg ~ wt + cyl, cars), scale = TRUE)
runif(1)
