"""A function in a formula gets a single value as a number or as a vector, according to its parameter's type."""

import numpy as np

from statclf import data, model_matrix


def test_seq_of_one_number_counts_up_to_it():
    cars = data("mtcars")
    columns = model_matrix("~ I(seq(32)) + scale(hp, 1, 2) + I(wt - mean(3))", cars)
    expected = np.column_stack([np.arange(1, 33), (cars.hp - 1) / 2, cars.wt - 3])
    np.testing.assert_allclose(columns.iloc[:, 1:], expected)
