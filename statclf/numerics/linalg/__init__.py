"""Least squares, triangular factors and aliased columns."""
