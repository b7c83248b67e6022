"""Fits whose engine is an estimator of scikit-learn, and what they share."""
