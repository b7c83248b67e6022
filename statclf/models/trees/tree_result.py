"""The fit that `tree` returns, with R's fields and printout.

Its nodes are listed as in the printout: a node, then its left branch, then its right one. Node k has the children 2k
and 2k + 1. A *group* is a class that has rows, and the *levels* of the response include any that have none.
"""

import string
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.base.column_summaries import summarise
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import weights_of
from statclf.models.core.fit import classified, lazy_figure, over_rows, training_of
from statclf.models.core.interface import fit_of, kind_of_result
from statclf.models.trees.node_lines import node_lines, rounded_column
from statclf.models.trees.tree_fit import LEAF, TreeEstimate, TreeFit
from statclf.models.trees.tree_growth import cut_text, with_printed_cuts
from statclf.models.trees.tree_summary import TreeSummary
from statclf.models.trees.variables import TreeVariable, variables_of
from statclf.numerics.trees.nodes import LEFT, RIGHT, Split
from statclf.printing.abbreviations import abbreviated
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.numbers import format_number, format_numbers, r_round, report_digits
from statclf.random import sample_positions

# The table of nodes writes the levels of a factor as these, in order.
LEVEL_LETTERS = string.ascii_lowercase + "012345"


@frozen_dataclass
class DevianceTree(TreeEstimate):
    """The nodes of `tree`, whose risk is their deviance."""

    majorities: np.ndarray  # the code of the group that each node predicts; zeros for a regression tree

    @property
    def node_classes(self) -> np.ndarray:
        return self.majorities

    @property
    def misclassified(self) -> np.ndarray:
        """The weight in each node that is not in its class."""
        value = self.nodes.value
        return np.where(np.arange(value.shape[1]) == self.majorities[:, None], 0.0, value).sum(axis=1)

    def check_sizes(self, rows: ModelFrame) -> None:
        super().check_sizes(rows)
        codes = self.majorities
        if codes.shape != self.nodes.number.shape or not np.isin(codes, range(self.nodes.value.shape[1])).all():
            raise ValueError("its classes do not fit its nodes")
        if codes.dtype.kind != "i":
            raise ValueError("its classes are not whole numbers")


@frozen_dataclass
class Tree(TreeFit):
    """A tree of R's package tree. `frame` is the table of its nodes, and `where` has the node of each training row."""

    _estimate: DevianceTree

    @property
    def _variables(self) -> list[TreeVariable]:
        return variables_of(self._design, separator=".")

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each node, by its number: the variable `var` that splits it, `n`, `dev`, and its prediction `yval`.

        The columns of `splits` follow, and for a classifier those of `yprob`.
        """
        estimate = self._estimate
        nodes = estimate.nodes
        index = pd.Index(nodes.number)
        names = dict.fromkeys([LEAF, *(variable.name for variable in self._variables)])
        classes = estimate.classes
        columns = {
            "var": pd.Categorical(self._split_names(), list(names)),
            "n": nodes.weight,
            "dev": nodes.risk,
            "yval": estimate.node_means if classes is None else classes.series(estimate.majorities, index),
        }
        columns |= {f"splits.{side}": labels for side, labels in self.splits.items()}
        if classes is not None:
            columns |= {f"yprob.{level}": each for level, each in zip(classes.lev, self._shares().T, strict=True)}
        return pd.DataFrame(columns, index)

    @property
    def splits(self) -> pd.DataFrame:
        """The rules of each node's two sides, such as "<2.5", or ":ac" for the first and third levels of a factor."""
        nodes = self._estimate.nodes
        labels = [("", "") if leaf else _short_labels(nodes.primary(each)) for each, leaf in enumerate(nodes.is_leaf)]
        return marked_as_matrix(pd.DataFrame(labels, nodes.number, ["cutleft", "cutright"]))

    @property
    def yprob(self) -> pd.DataFrame | None:
        """Each node's probabilities of the classes, or None for a regression tree."""
        classes = self._estimate.classes
        if classes is None:
            return None
        return marked_as_matrix(pd.DataFrame(self._shares(), self._estimate.nodes.number, classes.level_axis))

    def _shares(self) -> np.ndarray:
        """The probabilities of the nodes, with a column for each level."""
        classes = self._estimate.classes
        assert classes is not None
        shares = np.zeros((len(self._estimate.nodes), len(classes.levels)))
        shares[:, classes.present] = self._estimate.node_means
        return shares

    @property
    def y(self) -> pd.Series:
        """The response of the training rows."""
        rows = training_of(self).rows
        observed = self._estimate.observed(rows)
        classes = self._estimate.classes
        return pd.Series(observed, rows.labels, copy=True) if classes is None else classes.series(observed, rows.labels)

    @property
    def weights(self) -> np.ndarray:
        """The weights of the training rows."""
        return weights_of(training_of(self).rows).copy()

    @overload
    def predict(
        self, newdata: NewData | None = None, type: Literal["vector"] = "vector", *, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["class", "where"] = ...,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, type: Literal["prob"] = ..., *, unseen: str = "error"
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "vector",
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "vector",
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame:
        """Predict numbers, or a classifier's probabilities. `type="class"` gives the most probable class.

        As in R, classes that tie are decided at random for each row, so `set_seed` makes them repeat.

        `type="where"` gives the row of `frame`, counting from 1, of the node at which each row ends. A row ends before
        a leaf if it lacks the variable of a split, or has a level that no training row at that node had. Of two
        classes, the second is predicted where its probability is above `cutoff`. With `unseen="na"`, a row with a
        level that the data did not have gets a missing value.
        """
        type = one_of(type, "type", ("vector", "class", "where", "prob"))
        estimate = self._for_training_rows() if newdata is None else self._for_new_rows()
        if estimate.classes is None and type in ("class", "prob"):
            raise StatclfError(f'type="{type}" needs a classification tree. For one, make the response a factor.')
        if cutoff is None:
            if type == "where":
                return over_rows(self, newdata, lambda rows: _where(estimate, rows), unseen=unseen)
            if type == "vector" and estimate.classes is None:
                return over_rows(self, newdata, lambda rows: rows.labelled(estimate.means(rows)), unseen=unseen)
            if type == "class" and self.cutoff is None:
                return over_rows(self, newdata, lambda rows: self._drawn_classes(estimate, rows), unseen=unseen)
        return classified(self, newdata, "class" if type == "class" else "prob", cutoff, unseen, estimate=estimate)

    def _for_training_rows(self) -> DevianceTree:
        """A training row of no weight may have a level that its node's split lacks. R sends it to the right."""
        estimate = self._estimate
        if not self._is_like_r:
            return estimate
        splits = estimate.nodes.splits
        decided = replace(splits, sides=np.where(splits.sides == LEFT, LEFT, RIGHT).astype(np.int8))
        return replace(estimate, nodes=replace(estimate.nodes, splits=decided))

    def _training_ends(self) -> np.ndarray:
        return self._for_training_rows().ends(training_of(self).rows)

    def _for_new_rows(self) -> DevianceTree:
        estimate = self._estimate
        return replace(estimate, nodes=with_printed_cuts(estimate.nodes)) if self._is_like_r else estimate

    def _drawn_classes(self, estimate: DevianceTree, rows: ModelFrame) -> pd.Series:
        """R decides at random between classes that tie, with one draw of `sample` for each such row."""
        assert estimate.classes is not None
        probabilities = estimate.means(rows)
        is_largest = probabilities == probabilities.max(axis=1, keepdims=True)
        codes = is_largest.argmax(axis=1)
        for row in np.flatnonzero(is_largest.sum(axis=1) > 1):
            tied = np.flatnonzero(is_largest[row])
            codes[row] = tied[sample_positions(len(tied), 1)[0]]
        return estimate.classes.labelled(codes, rows)

    def residuals(self, type: str = "usual") -> pd.Series:
        """The response less its prediction, or for a classifier 1 where a row is misclassified and else 0.

        If p is the probability of a row's own class, `type="pearson"` gives (1 − p) / p, and `"deviance"` −2 log p.
        """
        type = one_of(type, "type", ("usual", "pearson", "deviance"))
        estimate = self._for_training_rows()
        rows = training_of(self).rows
        observed = estimate.observed(rows)
        if estimate.classes is None:
            return rows.labelled(observed - estimate.means(rows))
        if type == "usual":
            return rows.labelled((estimate.node_classes[estimate.ends(rows)] != observed).astype(float))
        own = np.where(observed < 0, 0.0, estimate.means(rows)[np.arange(len(rows)), observed])
        with np.errstate(divide="ignore"):  # A row of no weight may be in a class that its leaf lacks.
            return rows.labelled((1 - own) / own if type == "pearson" else 0.0 - 2 * np.log(own))

    @overload
    def deviance(self, detail: Literal[False] = False) -> float: ...
    @overload
    def deviance(self, detail: Literal[True]) -> np.ndarray: ...
    def deviance(self, detail: bool = False) -> float | np.ndarray:
        """The sum of the leaves' deviances, or with `detail` the deviance of each node."""
        nodes = self._estimate.nodes
        return nodes.risk.copy() if as_flag(detail, "detail") else float(nodes.risk[nodes.is_leaf].sum())

    @lazy_figure
    def _shown_residuals(self) -> pd.Series | None:
        """The quartiles and mean of a regression tree's residuals. A tree that was loaded and then pruned has none."""
        if self._estimate.classes is not None or self._training is None:
            return None
        statistics = summarise(self.residuals().dropna())
        return pd.Series(statistics.counts, list(statistics.labels[0]))  # type: ignore[union-attr]

    def summary(self) -> TreeSummary:  # type: ignore[override]
        """The variables that are used, the number of leaves, the deviance, and the errors on the training rows."""
        estimate = self._estimate
        nodes = estimate.nodes
        splits = self.frame["var"].array[~nodes.is_leaf].unique()
        size = int(nodes.is_leaf.sum())
        weight = float(nodes.weight[0])
        is_regression = estimate.classes is None
        return TreeSummary(
            call=self.call,
            used=None if len(splits) == len(self._design.terms.products) else splits,
            size=size,
            df=weight - size,
            dev=self.deviance(),
            residuals=self.residuals() if is_regression and self._training is not None else None,
            misclass=None if is_regression else np.array([estimate.misclassified[nodes.is_leaf].sum(), weight]),
            _quartiles=self._shown_residuals,
        )

    def __repr__(self) -> str:
        estimate = self._estimate
        nodes = estimate.nodes
        digits = report_digits()
        sizes = [format_number(size, 15) for size in r_round(nodes.weight, 2).tolist()]
        columns = [self._rules(self._variables, _rule), sizes, rounded_column(nodes.risk, digits)]
        heading = "node), split, n, deviance, yval"
        if estimate.classes is None:
            columns.append(rounded_column(estimate.node_means, digits))
        else:
            heading += ", (yprob)"
            shares = np.reshape(format_numbers(self._shares(), digits), (len(nodes), -1))
            columns.append([estimate.classes.groups[code] for code in estimate.majorities])
            columns.append([f"( {' '.join(row)} )" for row in shares])
        return "\n".join([heading, "      * denotes terminal node", "", *node_lines(nodes, columns)])

    def labels(self, pretty: int | None = True) -> np.ndarray:
        """The rule that leads to each node.

        Levels are abbreviated to `pretty` letters, as far as they stay distinct. 0 shows them whole, and None shows
        them as a, b, c…
        """
        if pretty is None:
            return np.array(self._rules(self._variables, _lettered_rule), dtype=object)
        length = int(pretty) if isinstance(pretty, bool) else as_count(pretty, "pretty", 0)
        variables = [
            each._replace(levels=tuple(abbreviated(each.levels, length))) if each.levels and length else each
            for each in self._variables
        ]
        return np.array(self._rules(variables, _rule), dtype=object)

    def _rules(self, variables: list[TreeVariable], rule: Callable[[Split, TreeVariable, int], str]) -> list[str]:
        """For each node, the rule by which its parent sends rows to it."""
        nodes = self._estimate.nodes
        rules = ["root"] * len(nodes)
        for position in np.flatnonzero(~nodes.is_leaf).tolist():
            split = nodes.primary(position)
            rules[nodes.left[position]] = rule(split, variables[split.variable], LEFT)
            rules[nodes.right[position]] = rule(split, variables[split.variable], RIGHT)
        return rules


def _rule(split: Split, variable: TreeVariable, side: int) -> str:
    if split.sides is None:
        return f"{variable.name} {'<' if side == LEFT else '>'} {cut_text(split.cut)}"
    assert variable.levels is not None
    return f"{variable.name}: {','.join(variable.levels[code] for code in np.flatnonzero(split.sides == side))}"


def _lettered_rule(split: Split, variable: TreeVariable, side: int) -> str:
    if split.sides is None:
        return _rule(split, variable, side)
    left, right = _short_labels(split)
    return variable.name + (left if side == LEFT else right)


def _short_labels(split: Split) -> tuple[str, str]:
    """The rules of both sides, without the variable. R has no letter for a level past the 32nd, which is numbered."""
    if split.sides is None:
        return f"<{cut_text(split.cut)}", f">{cut_text(split.cut)}"
    letters = np.array([*LEVEL_LETTERS, *(f"[{code + 1}]" for code in range(len(LEVEL_LETTERS), len(split.sides)))])
    left, right = (":" + "".join(letters[np.flatnonzero(split.sides == side)]) for side in (LEFT, RIGHT))
    return left, right


def _where(estimate: DevianceTree, rows: ModelFrame) -> pd.Series:
    """The rows of `frame`. They are integers, unless some row has none."""
    numbers = estimate.ends(rows) + 1
    return rows.labelled(numbers if rows.complete is None or not rows.pads else numbers.astype(float))


def as_tree(fit: object, verb: str) -> Tree:
    """The argument of a function of R's package tree, after checking it."""
    model = fit_of(fit)
    if not isinstance(model, Tree):
        raise StatclfError(f"{verb}() needs a fit of tree(), not {kind_of_result(fit)}.")
    return model


@in_r.register
def _tree_in_r(fit: Tree) -> ListInR:
    classes = fit._estimate.classes
    attributes = {
        "xlevels": {each.name: np.array(each.levels, dtype=object) if each.levels else None for each in fit._variables},
        "ylevels": None if classes is None else np.array(classes.lev, dtype=object),
    }
    return ListInR(fit, "tree", "frame where terms call y weights", {"frame": lambda: fit.frame}, attributes=attributes)
