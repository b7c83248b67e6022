"""The methods of `rpart`: anova for numbers, class for classes, and poisson for counts.

A method says how to split the rows, what a node predicts, how bad a prediction is, and how a node is described
(Therneau and Atkinson, An Introduction to Recursive Partitioning Using the RPART Routines).
"""

from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.trees.node_lines import rounded_column
from statclf.numerics.trees.criteria import (
    ClassImpurity,
    Criterion,
    PoissonDeviance,
    SquaredError,
    entropy,
    entropy_like_r,
    gini,
    poisson_deviances,
)
from statclf.numerics.trees.nodes import Nodes
from statclf.printing.numbers import format_numbers

# Expected losses that differ by less than this share are tied, and the first of the classes is then predicted.
_TIED = 1e-12


class Response(NamedTuple):
    values: np.ndarray  # numbers, or the codes of the groups
    weights: np.ndarray

    def at(self, rows: np.ndarray) -> "Response":
        return Response(self.values[rows], self.weights[rows])


@frozen_dataclass
class Method:
    """The method anova, on which the others build."""

    name: ClassVar[str] = "anova"
    title: ClassVar[str] = "Regression tree"
    heading: ClassVar[str] = "node), split, n, deviance, yval"
    # Whether R reports the improvement of a split as a share of the node's risk.
    improves_by_share: ClassVar[bool] = True

    def criterion(self, response: Response, like_r: bool) -> Criterion:
        """What the tree is grown by. With `like_r`, it has the faults that rounding gives R's."""
        return SquaredError(*response, keeps_rounding=like_r)

    def means(self, nodes: Nodes) -> np.ndarray:
        """Each node's mean, or a row of its probabilities."""
        return nodes.value[:, 0]

    def predictions(self, nodes: Nodes) -> np.ndarray:
        """Each node's mean, or the code of its group."""
        return nodes.value[:, 0]

    def losses(self, values: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """How badly each value of the response is predicted, on the scale of the risk."""
        return (values - predicted) ** 2

    def losses_like_r(self, values: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """The losses as R's cross-validation counts them."""
        return self.losses(values, predicted)

    def residuals(self, type: str, values: np.ndarray, nodes: Nodes, ends: np.ndarray) -> np.ndarray:
        """The residuals of rows that end at these nodes."""
        return values - self.means(nodes)[ends]

    def parms(self) -> object:
        return None

    def check_sizes(self, nodes: Nodes, classes: Classes | None) -> None:
        """Raise a ValueError unless the method fits the tree, as that of a damaged file may not."""
        if classes is not None or nodes.value.shape[1] != 1:
            raise ValueError("its method does not fit its nodes")

    def yval(self, nodes: Nodes) -> np.ndarray:
        """The column of that name in R's frame of nodes."""
        return self.predictions(nodes)

    def yval2(self, nodes: Nodes) -> pd.DataFrame | None:
        """The matrix of that name in R's frame of nodes, if it has one."""
        return None

    def value_texts(self, nodes: Nodes, digits: int) -> list[str]:
        """What `print` shows of each node's prediction."""
        return rounded_column(self.yval(nodes), digits)

    def descriptions(self, nodes: Nodes, shown: np.ndarray, digits: int) -> list[str]:
        """What `summary` says of the nodes at the positions `shown`."""
        return [
            f"  mean={mean:.{digits}g}, MSE={error:.{digits}g} "
            for mean, error in zip(self.means(nodes)[shown], (nodes.risk / nodes.weight)[shown], strict=True)
        ]


@frozen_dataclass
class Poisson(Method):
    shrink: float  # the coefficient of variation of the prior on the rates

    name = "poisson"
    title = "Rates regression tree"
    improves_by_share = False

    def criterion(self, response: Response, like_r: bool) -> Criterion:
        return PoissonDeviance(*response, self.shrink)

    def losses(self, values: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return poisson_deviances(values, predicted)

    def residuals(self, type: str, values: np.ndarray, nodes: Nodes, ends: np.ndarray) -> np.ndarray:
        rates = self.means(nodes)[ends]
        if type == "pearson":
            return (values - rates) / np.sqrt(rates)
        if type == "deviance":
            return np.sign(values - rates) * np.sqrt(np.maximum(poisson_deviances(values, rates), 0))
        return values - rates

    def parms(self) -> object:
        return pd.Series({"shrink": self.shrink, "method": 1.0 if self.shrink else 2.0})

    def check_sizes(self, nodes: Nodes, classes: Classes | None) -> None:
        if classes is not None or nodes.value.shape[1] != 2:
            raise ValueError("its method does not fit its nodes")

    def yval2(self, nodes: Nodes) -> pd.DataFrame:
        return pd.DataFrame(nodes.value, columns=["1", "2"])

    def descriptions(self, nodes: Nodes, shown: np.ndarray, digits: int) -> list[str]:
        return [
            f"  events={events:.7g},  estimated rate={rate:.{digits}g} , mean deviance={deviance:.{digits}g} "
            for (rate, events), deviance in zip(nodes.value[shown], (nodes.risk / nodes.weight)[shown], strict=True)
        ]


@frozen_dataclass
class Classification(Method):
    """The method class. Its arrays have an entry for each group, which is a level that some row has."""

    prior: np.ndarray
    loss: np.ndarray  # of predicting the group of the column for a row of the group of the row
    uses_entropy: bool
    shares: np.ndarray  # each group's share of the weight of the rows
    names: tuple[str, ...]
    places: np.ndarray  # each group's position among the levels

    name = "class"
    title = "Classification tree"
    heading = "node), split, n, loss, yval, (yprob)"
    improves_by_share = False

    @cached_property
    def _lift(self) -> np.ndarray:
        """What each group's weight is multiplied by, so that its share becomes its prior."""
        return self.prior / self.shares

    def criterion(self, response: Response, like_r: bool) -> Criterion:
        # Losses bear on the splits through Breiman's altered priors: each is multiplied by the group's total loss.
        stakes = self.prior[:, None] * self.loss
        emphasis = stakes.cumsum(axis=1)[:, -1] / (self.shares * stakes.cumsum()[-1])
        information = entropy_like_r if like_r else entropy
        impurity = information if self.uses_entropy else gini
        return ClassImpurity(response.values, len(self.prior), response.weights, impurity, self._risk, emphasis)

    def _risk(self, counts: np.ndarray) -> float:
        return float(self._risks(counts).min())

    def _risks(self, counts: np.ndarray) -> np.ndarray:
        """The loss of predicting each group, in a node that has these weights of the groups."""
        return (counts[:, None] * self.loss * self._lift[:, None]).sum(axis=0)

    def means(self, nodes: Nodes) -> np.ndarray:
        lifted = nodes.value * (self.prior / nodes.value[0])
        return lifted / _long_sums(lifted)[:, None]

    def predictions(self, nodes: Nodes) -> np.ndarray:
        return np.array([self._risks(counts).argmin() for counts in nodes.value])

    def least_loss(self, probabilities: np.ndarray) -> np.ndarray:
        """For each row of probabilities, the code of the group whose expected loss is least."""
        expected = probabilities @ self.loss
        return (expected <= expected.min(axis=1, keepdims=True) * (1 + _TIED)).argmax(axis=1)

    def losses(self, values: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return self.loss[values, predicted] * self._lift[values]

    def losses_like_r(self, values: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """R's cross-validation reads the matrix of losses with its rows and columns exchanged."""
        return self.loss[predicted, values] * self._lift[values]

    def residuals(self, type: str, values: np.ndarray, nodes: Nodes, ends: np.ndarray) -> np.ndarray:
        if type == "usual":
            return self.loss[values, self.predictions(nodes)[ends]]
        own = self.means(nodes)[ends, values]
        with np.errstate(divide="ignore"):  # A row of no weight may be the only one of its class in the node.
            return (1 - own) / own if type == "pearson" else 0 - 2 * np.log(own)

    def parms(self) -> object:
        prior = self._by_level(self.prior)
        loss = 1 - np.eye(len(prior))
        loss[np.ix_(self.places, self.places)] = self.loss
        return {"prior": prior, "loss": loss, "split": 2 if self.uses_entropy else 1}

    def check_sizes(self, nodes: Nodes, classes: Classes | None) -> None:
        size = nodes.value.shape[1]
        if classes is None or self.names != tuple(classes.groups) or not np.array_equal(self.places, classes.present):
            raise ValueError("its method does not fit its classes")
        if (self.prior.shape, self.shares.shape, self.loss.shape) != ((size,), (size,), (size, size)):
            raise ValueError("its method does not fit its nodes")

    def yval(self, nodes: Nodes) -> np.ndarray:
        return self.places[self.predictions(nodes)] + 1.0

    def yval2(self, nodes: Nodes) -> pd.DataFrame:
        columns = np.column_stack([self.yval(nodes), self._by_level(nodes.value), self._by_level(self.means(nodes))])
        names = [f"V{number}" for number in range(1, columns.shape[1] + 1)]
        return pd.DataFrame(columns, columns=names).assign(nodeprob=self._node_probabilities(nodes))

    def value_texts(self, nodes: Nodes, digits: int) -> list[str]:
        probabilities = self._by_level(self.means(nodes))
        if probabilities.shape[1] < 5:
            cells = format_numbers(probabilities.ravel(), digits, nsmall=min(20, digits))
        else:
            cells = [f"{probability:.2g}" for probability in probabilities.flat]
        rows = np.reshape(cells, probabilities.shape)
        names = [self.names[code] for code in self.predictions(nodes)]
        return [f"{name} ({' '.join(row)})" for name, row in zip(names, rows, strict=True)]

    def descriptions(self, nodes: Nodes, shown: np.ndarray, digits: int) -> list[str]:
        names = [self.names[code] for code in self.predictions(nodes)[shown]]
        width = max(map(len, names))
        shares = self._node_probabilities(nodes)[shown]
        losses = nodes.risk[shown] / (nodes.weight[0] * shares)
        counts = self._by_level(nodes.value[shown])
        probabilities = self._by_level(self.means(nodes)[shown])
        return [
            f"  predicted class={name:{width}}  expected loss={loss:.{digits}g}  P(node) ={share:.{digits}g}\n"
            f"    class counts: {' '.join(f'{each:5g}' for each in counts[row])}\n"
            f"   probabilities: {' '.join(f'{each:5.3f}' for each in probabilities[row])} "
            for row, (name, loss, share) in enumerate(zip(names, losses, shares, strict=True))
        ]

    def _node_probabilities(self, nodes: Nodes) -> np.ndarray:
        """The chance that a case reaches each node, if the groups have their priors."""
        return np.minimum(_long_sums(nodes.value * self._lift) / nodes.weight[0], 1)

    def _by_level(self, values: np.ndarray) -> np.ndarray:
        """Values by group in R's layout, which has a zero for each empty level before the last group."""
        spread = np.zeros((*values.shape[:-1], self.places[-1] + 1))
        spread[..., self.places] = values
        return spread


def _long_sums(values: np.ndarray) -> np.ndarray:
    """The sums of the rows in R's extended precision, so that a share such as 7/16 is printed as R rounds it."""
    return values.sum(axis=1, dtype=np.longdouble).astype(float)


def shares_of(response: Response, groups: int) -> np.ndarray:
    """Each group's share of the weight."""
    return np.bincount(response.values, response.weights, groups) / response.weights.cumsum()[-1]
