"""The arithmetic of support vector machines, apart from the solver: kernels, votes and probabilities."""
