# %% [markdown]
# # House prices
#
# Linear regression, from one predictor to interactions, curves and factors: the topics of the lab of chapter 3 of
# An Introduction to Statistical Learning. It prints what R prints.
#
# ## One predictor
#
# How does the median value of a district's houses grow with their number of rooms?

# %%
from statclf.r import *

Boston = data("Boston")
by_rooms = lm("medv ~ rm", data=Boston)
rprint(summary(by_rooms))
rprint(confint(by_rooms))
rprint(predict(by_rooms, data_frame(rm=c(5, 6, 8)), interval="confidence"))
rprint(predict(by_rooms, data_frame(rm=c(5, 6, 8)), interval="prediction"))
rprint(which_max(hatvalues(by_rooms)))
png("rooms.png", width=900, height=400)
par(mfrow=c(1, 2))
plot(Boston.rm, Boston.medv, xlab="Rooms", ylab="Median value", pch=20, col="grey50")
abline(by_rooms, col="red", lwd=2)
plot(predict(by_rooms), rstudent(by_rooms), xlab="Fitted", ylab="Studentised residual")
abline(h=c(-3, 3), lty=2)
dev_off()

# %% [markdown]
# ## Many predictors
#
# The tax rate and access to highways go together, so each inflates the other's variance.

# %%
full = lm("medv ~ .", data=Boston)
rprint(summary(full).r_squared)
rprint(round_(vif(full), 2))
rprint(anova(update(full, "~. - age - indus"), full))

# %% [markdown]
# ## Interactions and curves

# %%
rprint(coef(summary(lm("medv ~ rm * ptratio", data=Boston))))
bent = lm("medv ~ poly(rm, 2)", data=Boston)
rprint(anova(by_rooms, bent))
png("rooms-diagnostics.png", width=900, height=700)
par(mfrow=c(2, 2))
plot(bent)
dev_off()

# %% [markdown]
# ## Factors
#
# A factor becomes a column for each level but the first.

# %%
Carseats = data("Carseats")
rprint(contrasts(Carseats.ShelveLoc))
rprint(coef(lm("Sales ~ Price + ShelveLoc + Advertising:US", data=Carseats)))

# %% [markdown]
# ## A truth that is known
#
# With no data, a formula takes your own variables.

# %%
set_seed(3)
dose = runif(60, 0, 10)
gain = 2 + 0.5 * dose + rnorm(60)
rprint(confint(lm("gain ~ dose")))
