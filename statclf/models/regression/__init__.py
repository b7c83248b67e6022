"""Models with coefficients and a deviance."""
