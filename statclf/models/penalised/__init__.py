"""The lasso, ridge regression and the elastic net as users call them. The algorithm is in `numerics/lasso/lasso.py`."""
