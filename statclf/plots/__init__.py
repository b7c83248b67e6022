"""Plots on matplotlib, which loads when the first one is drawn."""
