library(caret)

# Rows after a seed, and the state in which each call leaves the stream
set.seed(7)
kept <- createDataPartition(mtcars$mpg, p = 0.6, list = FALSE)
head(kept, 3); tail(kept, 2); str(kept); c(length(kept), dim(kept)); kept[, 1]; head(-kept, 2); summary(kept)
rownames(mtcars[-kept, ]); mean(mtcars$wt[kept]); coef(lm(mpg ~ wt, mtcars, subset = kept))
grade <- factor(c("b", "a", NA, "b", "b", "c", "a", NA, "a", "b"), levels = c("z", "c", "b", "a"))
createDataPartition(grade, times = 2)
twice <- createDataPartition(mtcars$am, times = 2, p = 0.1, list = FALSE)
twice; mtcars$hp[twice[, 2]]
createDataPartition(mtcars$carb, groups = 4)$Resample1
createDataPartition(mtcars$vs == 1, p = 0.2)[[1]]
folds <- createFolds(mtcars$qsec, k = 10)
str(folds); summary(folds); folds$Fold03
sapply(folds, function(i) mean(mtcars[-i, "mpg"]))
for (fold in createFolds(factor(mtcars$carb * 2), 3, returnTrain = TRUE)) print(nrow(mtcars[fold, ]))
createFolds(mtcars$disp, 8, list = FALSE)
createFolds(c(5, 3, 4), k = 5)
str(createMultiFolds(letters[c(1, 1, 1, 2, 2, 2, 2)], 2, 2))
createResample(1:4, 2, list = FALSE)
groupKFold(c(3, 3, 1, 2, 2, 4, 5, 5), 3)
str(createTimeSlices(1:12, 8, 2, fixedWindow = FALSE, skip = 1))
few <- data.frame(x = 1:6, y = factor(c("n", "n", "y", "n", "y", "n"), c("y", "n")))
upSample(few["x"], few$y); downSample(few["x"], few$y, yname = "y")
runif(1)

# Columns
d <- data.frame(a = c(1, 2, NA, 7, 10), k = 5, f = factor(c("u", "v", NA, "u", "u")), b = c(1, NA, 3, 4, 9), s = letters[c(2, 1, 2, 3, 1)])
steps <- preProcess(d)
steps; steps$mean; steps$std; predict(steps, d[4:5, ])
steps <- preProcess(d, method = c("medianImpute", "range"), rangeBounds = c(-1, 1))
steps; steps$method; steps$ranges; steps$median; steps$mean; predict(steps, d)
steps <- preProcess(d, method = c("scale", "zv", "medianImpute"))
steps; predict(steps, d)
predict(preProcess(as.matrix(d[c("a", "b")]), "center"), as.matrix(d[c("b", "a")]))
rare <- data.frame(a = c(rep(0, 38), 1, 2), b = c(rep(0, 38), 1, 1), c = c(rep(0, 36), 1:4), d = c(rep(1, 39), NA))
nearZeroVar(rare, saveMetrics = TRUE); nzv(rare, names = TRUE); names(rare[, -nearZeroVar(rare)]); nearZeroVar(iris)
findCorrelation(cor(mtcars), 0.7); findCorrelation(cor(mtcars), 0.7, exact = FALSE, names = TRUE)
coder <- dummyVars(b ~ ., d)
coder; predict(coder, d); predict(coder, d[4:5, ]); predict(coder, d, na.action = na.omit)
predict(dummyVars("~ f * a", d, sep = "_"), d)
predict(dummyVars(~ f + ordered(s) + I(b > 3), d, fullRank = TRUE, levelsOnly = TRUE), d)[, -2]

# Scores
guess <- fitted(lm(mpg ~ wt, mtcars)) + 1
postResample(guess, mtcars$mpg); postResample(c(1, NA, 3, 3), c(1, 2, 2, 5)); postResample(2, 1:4)
c(RMSE(guess, mtcars$mpg), MAE(guess, mtcars$mpg), R2(guess, mtcars$mpg), R2(guess, mtcars$mpg, form = "traditional"))
R2(cbind(s0 = guess), mtcars$mpg); RMSE(c(1, NA), 1:2); RMSE(c(3, NA), 1:2, na.rm = TRUE)
scored <- data.frame(obs = factor(mtcars$am, 0:1, c("auto", "manual")), auto = mtcars$wt / 6)
scored$pred <- factor(ifelse(scored$auto > 0.5, "auto", "manual"))
defaultSummary(scored); twoClassSummary(scored, lev = levels(scored$obs))
with(scored, c(sensitivity(pred, obs), sensitivity(pred, obs, "manual"), specificity(pred, obs), specificity(pred, obs, positive = "manual")))
with(scored, c(posPredValue(pred, obs), negPredValue(pred, obs), posPredValue(pred, obs, prevalence = 0.1), negPredValue(pred, obs, prevalence = 0.1)))
gears <- table(pmin(round(mtcars$drat), 5), mtcars$gear)
sensitivity(gears, "4"); specificity(gears, c("3", "5"))

# The types that filling leaves
gaps <- read.csv(text = "a,b,l\n1,2.5,TRUE\n,1,\n3,4,FALSE\n5,2,TRUE")
str(predict(preProcess(gaps, "medianImpute"), gaps))
str(predict(preProcess(gaps[-2], "medianImpute"), gaps))
sample(createDataPartition(mtcars$mpg, list = FALSE), 3)
counts <- data.frame(a = c(1L, NA, 3L, 5L), b = c(2L, 4L, NA, 7L))
str(predict(preProcess(counts, "medianImpute"), counts))
