"""Random forests, whose trees scikit-learn grows."""
