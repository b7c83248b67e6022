# %% [markdown]
# # Pearson's crabs
#
# Weldon measured the ratio of forehead to body length in 1,000 shore crabs from Naples. The histogram is skewed, and
# Pearson explained that as a mixture of two normal populations (Phil. Trans. R. Soc. A 185, 71-110, 1894). He matched
# five moments, which took a polynomial of the ninth degree. Here the mixture is fitted by maximum likelihood.

# %%
from statclf.r import *

counts = c(1, 3, 5, 2, 7, 10, 13, 19, 20, 25, 40, 31, 60, 62, 54, 74, 84, 86, 96, 85, 75, 47, 43, 24, 19, 9, 5, 0, 1)
width = 0.004
centres = seq(0.5815, by=width, length_out=29)
crabs = data_frame(ratio=rep(centres, counts))
rprint(summary(crabs.ratio))

# %% [markdown]
# ## One population or two?
#
# The smaller BIC is the better.

# %%
set_seed(1)
one = gaussian_mixture(crabs, k=1)
two = gaussian_mixture(crabs, k=2, covariance="separate")
rprint(two)
rprint(c(one=BIC(one), two=BIC(two)))

# %% [markdown]
# ## The two populations
#
# They overlap so much that no crab can be assigned with certainty, and the histogram has only one peak.

# %%
png("crabs.png")
plot(two, xlab="Forehead over body length", main="1,000 crabs")
dev_off()
rprint(round_(predict(two, data_frame(ratio=c(0.60, 0.64, 0.68))).posterior, 2))
