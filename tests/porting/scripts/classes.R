library(MASS)
library(nnet)
library(e1071)
library(caret)
fit <- lda(am ~ wt, mtcars)
fit
fit$prior
fit$prior["1"]
fit$means["0", ]
p <- predict(fit, mtcars[1:3, ])
p$posterior
p$posterior[, "1"]
p$posterior[, 1]
p$posterior[1, ]
p$posterior[, fit$lev[2]]
colnames(p$posterior)
data.frame(p$posterior)
as.data.frame(p$posterior)
cbind(p$posterior, wt = mtcars$wt[1:3])
colnames(p$posterior)[apply(p$posterior, 1, which.max)]
t(p$posterior)
colMeans(p$posterior)
flags <- qda(I(am == 1) ~ wt, mtcars)
flags$counts
q <- predict(flags, mtcars[1:3, ])$posterior
q
q[, "TRUE"]
q[, 2]
q[2, c("TRUE", "FALSE")]
colnames(q)
data.frame(q)
as.data.frame(q)$`TRUE`
rbind(q, q)
q[, "TRUE"] <- 0
q
cars <- mtcars
cars$steps <- cars$gear - 3
softmax <- multinom(steps ~ wt, cars, trace = FALSE)
round(coef(softmax), 1)
chances <- round(predict(softmax, cars[1:2, ], type = "probs"), 2)
chances
chances[, "0"]
chances[, -3]
bayes <- naiveBayes(am ~ wt, mtcars)
bayes$tables$wt
predict(bayes, mtcars[1:3, ], type = "raw")[, "1"] > 0.5
guess <- factor(ifelse(mtcars$wt < 3, 1, 0))
confusionMatrix(guess, factor(mtcars$am))
confusionMatrix(guess, as.factor(mtcars$am), positive = "1")$byClass["Sensitivity"]
confusionMatrix(table(guess, mtcars$am))$positive
confusionMatrix(factor(mtcars$wt < 3), factor(mtcars$am == 1))$positive
