"""Fronts with the names of R's packages, over pandas and other libraries."""
