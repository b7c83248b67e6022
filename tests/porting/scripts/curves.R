library(ROCR)
library(pROC)
score <- c(a = 0.1, b = 0.2, c = 0.3, d = 0.3, e = 0.5, f = 0.7, g = 0.3, h = 0.4, i = 0.5, j = 0.8, k = 0.9)
truth <- rep(0:1, c(6, 5))

# ROCR
pred <- prediction(score, truth)
pred
str(pred)
perf <- performance(pred, measure = "tpr", x.measure = "fpr")
perf
str(perf)
slotNames(perf)
measures <- c("acc", "err", "fall", "sens", "miss", "spec", "prec", "npv", "pcfall", "pcmiss", "rpp", "rnp", "phi", "mi",
              "odds", "lift", "f", "sar", "cost")
sapply(measures, function(m) performance(pred, m)@y.values[[1]])
performance(pred, "chisq")@y.values
sapply(c("auc", "aucpr", "prbe", "mxe", "rmse"), function(m) performance(pred, m)@y.values[[1]])
performance(pred, "auc", fpr.stop = 0.25)@y.values
performance(pred, "f", alpha = 0.2)@y.values
performance(pred, "cost", cost.fp = 2, cost.fn = 5)@y.values
str(performance(pred, "cal", window.size = 4))
performance(prediction(c(2, 1, 1, 1, 1, 1, 1), c(1, 1, 1, 1, 0, 0, 0)), "aucpr")@y.values
area <- performance(pred, "auc", "fpr")
area
as.numeric(area@y.values)
unlist(slot(area, "y.values"))
attr(area, "y.values")[[1]]
attributes(area)$y.values
acc <- performance(pred, "acc")
acc@x.values[[1]][which.max(acc@y.values[[1]])]
head(data.frame(perf@x.values[[1]], cut = perf@alpha.values[[1]]), 3)
scaled <- perf
scaled@x.values[[1]] <- 100 * scaled@x.values[[1]]
c(max(scaled@x.values[[1]]), max(perf@x.values[[1]]))
unsorted <- factor(c("well", "ill")[truth + 1], levels = c("well", "ill"))
prediction(score, unsorted)@n.pos
prediction(score, unsorted, label.ordering = c("well", "ill"))@n.pos
runs <- prediction(list(score, rev(score)[-1]), list(truth, truth[-1]))
runs
performance(runs, "auc")
unlist(performance(runs, "auc")@y.values)
prediction(cbind(score), truth)@cutoffs
draw <- function(p, ...) plot(performance(prediction(p, truth), "tpr", "fpr"), ...)
draw(score, colorize = TRUE, print.cutoffs.at = 0.5, box.lty = 2)
plot(perf, add = TRUE, col = "red")

# pROC
curve <- roc(truth, score, quiet = TRUE)
falling <- roc(truth, -score, percent = TRUE, quiet = TRUE)
coords(curve, ret = "all")
coords(falling, "best", ret = "all", best.weights = c(3, 0.2), best.method = "closest.topleft")
coords(curve, "local maximas")
coords(falling, c(on = -0.3, between = -0.32), ret = c("t", "se", "sp", "npe"))
coords(curve, c(0, 0.4, 0.5, 1), "sens", ret = c("thr", "spec", "tp"))
coords(falling, c(0, 50, 100), input = "fpr")
coords(curve, 2.5, "tp")
coords(curve, "best", ret = c("threshold", "accuracy"))$accuracy
coords(curve, "best", transpose = TRUE)
coords(curve, c(0.3, 0.4), as.matrix = TRUE)
drawn <- plot.roc(truth, score, col = "blue", print.auc = TRUE, legacy.axes = TRUE)
drawn$auc
roc(truth, rev(score), plot = TRUE, add = TRUE, col = "red")$auc
lines(curve, lty = 2)
tied <- prediction(rep(3:1, c(5, 6, 7)), c(1, 1, 1, 1, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0))
performance(tied, "aucpr")@y.values
round(performance(tied, "prbe")@y.values[[1]], 10)
t(coords(roc(mtcars, am, wt), "best"))
