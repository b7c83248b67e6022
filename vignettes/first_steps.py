# %% [markdown]
# # First steps
#
# Vectors, matrices, pictures and a first look at a frame: the topics of the lab of chapter 2 of An Introduction to
# Statistical Learning. It prints what R prints.
#
# ## Vectors and matrices
#
# A matrix is filled column by column. `index1` is R's square brackets: it counts from 1, and a minus leaves out.

# %%
from statclf.r import *

rain = c(12, 0, 3, 48, 7)
sun = c(2, 9, 6, 0, 4)
rprint(length(rain))
rprint(rain + sun)
A = matrix(seq(1, 12), nrow=3)
rprint(A)
rprint(sqrt(A))
rprint(index1(A, 2, 3))
rprint(index1(A, c(1, 3), -1))
rprint(dim(A))

# %% [markdown]
# ## Random numbers
#
# After `set_seed`, they are R's.

# %%
set_seed(2026)
signal = rnorm(50)
echo = signal + rnorm(50, mean=10, sd=0.3)
rprint(cor(signal, echo))
rprint(c(mean=mean(echo), var=var(echo), sd=sd(echo)))

# %% [markdown]
# ## Pictures
#
# `png` sends what follows to a file, until `dev_off`. Leave both out to draw on the screen.

# %%
png("first-pictures.png", width=900, height=700)
par(mfrow=c(2, 2))
plot(signal, echo, xlab="Signal", ylab="Echo", main="Fifty draws", col="steelblue", pch=19)
u = seq(-pi, pi, length_out=40)
waves = outer(u, u, lambda a, b: times(cos(a), sin(b / 2)))
contour(u, u, waves, nlevels=12)
image(u, u, waves)
persp(u, u, waves, theta=30, phi=25)
dev_off()

# %% [markdown]
# ## A frame

# %%
Auto = data("Auto")
rprint(dim(Auto))
rprint(names(Auto))
rprint(index1(Auto, seq(1, 3), c("mpg", "weight", "name")))
rprint(summary(Auto[["mpg", "weight"]]))
engine = as_factor(Auto.cylinders)
rprint(tapply(Auto.mpg, engine, median))
png("first-look.png", width=900, height=350)
par(mfrow=c(1, 3))
plot(engine, Auto.mpg, col="tan", xlab="Cylinders", ylab="Miles per gallon")
hist(Auto.mpg, breaks=15, col="tan")
plot("mpg ~ weight", data=Auto, col=engine)
dev_off()
