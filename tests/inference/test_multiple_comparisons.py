"""Tukey's intervals against SciPy's, and what they refuse."""

import numpy as np
import pytest
import scipy

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


def test_tukeys_intervals_of_one_factor_are_scipys():
    ours = r.TukeyHSD(r.aov("mpg ~ factor(cyl)", data=mtcars))["factor(cyl)"]
    theirs = scipy.stats.tukey_hsd(*(group for _, group in mtcars.groupby("cyl").mpg))
    np.testing.assert_allclose(ours["p adj"], theirs.pvalue[np.triu_indices(3, 1)], rtol=1e-6)


def test_tukeyhsd_names_the_cause_of_a_refusal():
    with pytest.raises(StatclfError, match="factors"):
        r.TukeyHSD(r.aov("mpg ~ wt", data=mtcars))
