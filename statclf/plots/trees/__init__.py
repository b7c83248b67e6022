"""The pictures of trees, and of their pruning."""
