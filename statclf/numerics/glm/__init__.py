"""Families, and the iterations that fit generalised linear models and their kin."""
