"""Leave-one-out cross-validation without a refit for each row, for the models that allow it."""
