library(e1071)
cars <- transform(mtcars, box = factor(ifelse(am == 1, "manual", "automatic")))
fit <- svm(box ~ wt + hp, data = cars, kernel = "linear", cost = 10, decision.values = TRUE)
cars[fit$index, c("wt", "hp")]
t(fit$coefs) %*% fit$SV
c(fit$kernel, fit$tot.nSV, fit$rho)
fit$x.scale
head(attributes(predict(fit, cars, decision.values = TRUE))$decision.values, 3)
predict(fit, cars[1:3, ], type = "response")
predict(fit, cars[1:3, ]) == "manual"
show <- function(model) plot(model, data = cars, hp ~ wt, grid = 20)
show(fit)
set.seed(3)
fit <- update(fit, probability = TRUE)
attr(predict(fit, cars[1:2, ], probability = TRUE), "prob")
ozone <- svm(Temp ~ Wind, airquality[1:30, ], na.action = na.omit)
predict(ozone, airquality[3:8, ])
head(predict(svm(cars$wt, cars$mpg), c(2, 3)))
predict(svm(cars$wt, cars$mpg), 2)
padded <- svm(Ozone ~ Wind, airquality[1:9, ], na.action = na.exclude)
head(padded$fitted)
head(padded$residuals)
padded$decision.values
fitted(padded)
head(svm(factor(Temp > 65) ~ Ozone, airquality[1:9, ], na.action = na.exclude)$fitted)
