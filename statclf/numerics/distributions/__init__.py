"""The arithmetic of `dnorm`, `pt`, `qbinom` and their kin, with R's conventions.

These stay accurate at the limits of their parameters and far out in their tails, where SciPy's give NaN or underflow.
`distribution.py` has what they share, and says how to call them.
"""

from statclf.numerics.distributions.closed_forms import Exponential, Logistic, Normal, Uniform
from statclf.numerics.distributions.continuous import ChiSquared, Fisher, Student
from statclf.numerics.distributions.counts import Binomial, Poisson, is_nearly_whole
from statclf.numerics.distributions.distribution import Distribution
from statclf.numerics.distributions.of_scipy import OfScipy

__all__ = [
    "Binomial",
    "ChiSquared",
    "Distribution",
    "Exponential",
    "Fisher",
    "Logistic",
    "Normal",
    "OfScipy",
    "Poisson",
    "Student",
    "Uniform",
    "is_nearly_whole",
]
