"""Searches among subsets of the columns of a linear model."""
