"""Gradient boosting with the interface of R's package gbm. Start at gbm.py, and then growing.py."""
