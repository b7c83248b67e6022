"""Classifiers that describe each class by a distribution, and predict by Bayes' rule.

The models are in `lda`, `qda`, `naive_bayes`, `gaussian_mixture` and `gaussian_classes`. The other modules serve them.
"""
