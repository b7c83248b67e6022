"""The best linear models of each size."""
