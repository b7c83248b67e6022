"""Linear classifiers that learn a step at a time."""
