"""A fitted support vector machine as plain arrays, and the decision values that it gives new rows.

A *kernel* K(u, v) measures how alike two rows are. The *support vectors* are the training rows v_i that the solution
rests on, and a row u has the *decision value* Σ coef_i K(u, v_i) − rho. In regression that is the prediction, and of
two classes the first is predicted where it is positive.

With more classes there is a decision value for each *pair* of them, and the class that wins most pairs is predicted.
The arrays have the layout of LIBSVM (Chang and Lin 2011), whose classes are numbered from 0.
"""

from itertools import combinations

import numpy as np

from statclf.internal import frozen_dataclass

KERNELS = ("linear", "polynomial", "radial", "sigmoid")
HIGHEST_DEGREE = 1_000  # Powers overflow long before this.
# The kernel's values are computed this many at a time, so that they stay in the processor's cache.
_BLOCK_CELLS = 2**17


@frozen_dataclass
class Kernel:
    """One of the `KERNELS`, with the parameters that any of them may need."""

    name: str
    gamma: float
    degree: int
    coef0: float

    def between(self, u: np.ndarray, v: np.ndarray, v_squares: np.ndarray) -> np.ndarray:
        """The kernel of each row of `u` with each row of `v`, whose squared lengths are `v_squares`."""
        products = u @ v.T
        if self.name == "linear":
            return products
        if self.name == "radial":
            products *= 2
            products -= v_squares
            products -= _squared_lengths(u)[:, None]
            products *= self.gamma
            return np.exp(products, out=products)
        products *= self.gamma
        products += self.coef0
        return np.tanh(products, out=products) if self.name == "sigmoid" else _power(products, self.degree)


def _squared_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _power(base: np.ndarray, exponent: int) -> np.ndarray:
    """A whole power by repeated squaring, which for a negative base is many times quicker than NumPy's."""
    result = np.ones_like(base)
    while exponent:
        if exponent % 2:
            result *= base
        exponent //= 2
        if exponent:
            base = base * base
    return result


def class_pairs(class_count: int) -> list[tuple[int, int]]:
    """The pairs of classes in the order of their decision values: (0, 1), (0, 2)… (1, 2)…"""
    return list(combinations(range(class_count), 2))


@frozen_dataclass
class Machine:
    """The support vectors with their coefficients. Those of a classifier are sorted by class."""

    kernel: Kernel
    vectors: np.ndarray  # a row for each support vector
    positions: np.ndarray  # where each stands among the training rows
    # A support vector of a classifier has a coefficient against each of the other classes, in their order.
    coefs: np.ndarray
    rho: np.ndarray  # one for each decision value
    class_sizes: np.ndarray  # the number of support vectors of each class; empty if there are no classes

    def decision_values(self, x: np.ndarray) -> np.ndarray:
        """A row of decision values for each row of `x`."""
        if self.kernel.name == "linear":
            return x @ self.slopes() - self.rho
        vectors = self.vectors
        centre = np.zeros(vectors.shape[1])
        if self.kernel.name == "radial" and len(vectors):
            # Distances come from squared lengths, which would lose their digits in columns that are far from zero.
            centre = vectors.mean(axis=0)
            vectors = vectors - centre
        squares = _squared_lengths(vectors)
        sums = np.empty((len(x), len(self.rho)))
        block_size = max(_BLOCK_CELLS // max(len(vectors), 1), 32)
        for start in range(0, len(x), block_size):
            block = slice(start, start + block_size)
            sums[block] = self._weighted_sums(self.kernel.between(x[block] - centre, vectors, squares))
        return sums - self.rho

    def check_sizes(self, width: int, class_count: int) -> None:
        """Raise an error unless the parts fit together, as those of a damaged file may not."""
        if self.kernel.name not in KERNELS or self.kernel.degree not in range(HIGHEST_DEGREE + 1):
            raise ValueError("its kernel is unknown")
        count = len(self.vectors)
        sides = max(class_count, 2)
        shapes = [each.shape for each in (self.vectors, self.positions, self.coefs, self.rho, self.class_sizes)]
        expected = [(count, width), (count,), (count, sides - 1), (sides * (sides - 1) // 2,), (class_count,)]
        if shapes != expected or (self.class_sizes < 0).any() or (class_count and self.class_sizes.sum() != count):
            raise ValueError("the sizes of its support vectors disagree")

    def slopes(self) -> np.ndarray:
        """For a linear kernel, the coefficient of each column (in rows) in each decision value (in columns)."""
        return self._weighted_sums(self.vectors.T)

    def _weighted_sums(self, values: np.ndarray) -> np.ndarray:
        """From a column for each support vector, the sum that each decision value takes with its coefficients."""
        if len(self.class_sizes) <= 2:
            return values @ self.coefs
        ends = np.cumsum(self.class_sizes)
        starts = ends - self.class_sizes
        by_class = [values[:, start:end] @ self.coefs[start:end] for start, end in zip(starts, ends, strict=True)]
        # No class has a coefficient against itself, so those against later classes stand one column to the left.
        sums = [by_class[first][:, second - 1] + by_class[second][:, first] for first, second in class_pairs(len(ends))]
        return np.column_stack(sums)


def voted_classes(decision_values: np.ndarray, class_count: int) -> np.ndarray:
    """The class that wins most pairs in each row. A tie goes to the first of the tied classes."""
    votes = np.zeros((class_count, len(decision_values)), dtype=int)
    for (first, second), values in zip(class_pairs(class_count), decision_values.T, strict=True):
        first_wins = values > 0
        votes[first] += first_wins
        votes[second] += ~first_wins
    return votes.argmax(axis=0)


def class_scores(decision_values: np.ndarray, class_count: int) -> np.ndarray:
    """A score for each class that is largest for the voted one, and changes smoothly so that a boundary can be drawn.

    It is the class's decision value in its worst pair, which is positive if it wins them all. Where no class does, the
    voted one is raised to just above zero.
    """
    scores = np.full((len(decision_values), class_count), np.inf)
    for (first, second), values in zip(class_pairs(class_count), decision_values.T, strict=True):
        scores[:, first] = np.minimum(scores[:, first], values)
        scores[:, second] = np.minimum(scores[:, second], -values)
    voted = (np.arange(len(scores)), voted_classes(decision_values, class_count))
    scores[voted] = np.maximum(scores[voted], np.finfo(float).tiny)
    return scores
