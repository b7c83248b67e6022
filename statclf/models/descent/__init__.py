"""Linear classifiers that learn a step at a time: logistic regression by gradient descent, and the perceptron."""
