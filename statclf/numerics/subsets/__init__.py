"""Searches among subsets of the columns of a linear model, for those with the least residual sum of squares (RSS).

scaled_qr.py          reduces the data to one small QR factor, from which any subset can be fitted
candidates.py         the columns that a search chooses among, and the arithmetic of adding one to a model
best_subsets.py       the best subsets found so far, which every search fills
stepwise.py           forward and backward selection
branch_and_bound.py   the exhaustive search
"""
