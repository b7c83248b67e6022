"""Nearest neighbours: R's `knn`, which predicts at once, and `knn_model`, which gives a fit like any other model's."""
