"""The result of `rpart`, with R's fields and verbs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData
from statclf.inputs.collation import collation_key
from statclf.inputs.factors import as_factor
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import as_cutoff, classified, lazy_figure, over_rows, training_of
from statclf.models.core.record import Record
from statclf.models.trees.rpart_control import changes_for_cp
from statclf.models.trees.rpart_estimate import RpartEstimate
from statclf.models.trees.rpart_inputs import response_of
from statclf.models.trees.rpart_printouts import (
    branch_labels,
    importance_text,
    level_sides,
    node_texts,
    root_text,
    side_labels,
    size_text,
    tree_text,
)
from statclf.models.trees.rpart_validation import Validation
from statclf.models.trees.tree_fit import LEAF, TreeFit
from statclf.models.trees.variables import predictors_of
from statclf.printing.cells import marked_as_named
from statclf.printing.matrices import MATRIX_COLUMNS, marked_as_matrix, matrix_text
from statclf.settings import settings


@frozen_dataclass
class Rpart(TreeFit):
    """A tree from `rpart`."""

    _estimate: RpartEstimate
    _control: dict[str, Any]
    _omitted: int
    _validation: Validation | None = None

    def __post_init__(self) -> None:
        """Refuse the errors of a damaged file, which would otherwise fail only once the table is read."""
        errors = self._figures.get("validated_errors")
        if errors is not None and (errors.shape[1:] != (2,) or errors.dtype != float):
            raise ValueError("its errors of cross-validation do not fit its nodes")

    # R's fields

    @property
    def method(self) -> str:
        """The name of the method: anova, class or poisson."""
        return self._estimate.method.name

    @property
    def parms(self) -> object:
        """The `prior`, `loss` and `split` of a tree of classes, or the `shrink` of one of counts."""
        return self._estimate.method.parms()

    @property
    def control(self) -> dict[str, object]:
        """The settings by which the tree was grown."""
        return dict(self._control)

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each node, under its number. `dev` is its risk, and `complexity` the `cp` that makes it a leaf."""
        estimate = self._estimate
        nodes = estimate.nodes
        frame = pd.DataFrame(
            {
                "var": self._split_names(),
                "n": nodes.count,
                "wt": nodes.weight,
                "dev": nodes.risk,
                "yval": estimate.method.yval(nodes),
                "complexity": estimate.complexity,
                "ncompete": nodes.competitors,
                "nsurrogate": nodes.surrogates,
            }
        )
        details = estimate.method.yval2(nodes)
        if details is not None:
            details = details.add_prefix("yval2.")
            frame = frame.join(details)
            frame.attrs[MATRIX_COLUMNS] = {"yval2": details.columns.tolist()}
        return frame.set_axis(nodes.number.astype(str))

    @property
    def cptable(self) -> pd.DataFrame:
        """A row for each subtree: the least `CP` that gives it, its splits, and its errors as shares of the root's.

        `rel error` is that of the training rows. `xerror` is that of cross-validation, and `xstd` its standard error.
        """
        cps, splits, errors = self._estimate.sequence()
        table = pd.DataFrame({"CP": cps, "nsplit": splits.astype(float), "rel error": errors})
        if self._validated_errors is not None:
            table = table.join(pd.DataFrame(self._validated_errors, columns=["xerror", "xstd"]))
        return marked_as_matrix(table.set_axis([str(row) for row in range(1, len(table) + 1)]))

    @lazy_figure
    def _validated_errors(self) -> np.ndarray | None:
        """`xerror` and `xstd` for each subtree of the tree as it was grown."""
        if self._validation is None:
            return None
        rows = training_of(self).rows
        predictors = predictors_of(rows, cuts_ordered=True, tries_every_subset=False)
        return self._validation.errors(predictors, response_of(rows, self._estimate.classes), self._estimate.method)

    @property
    def splits(self) -> pd.DataFrame | None:
        """For each inner node in turn: its split, its competitors and its surrogates. None if there are no splits.

        `ncat` is a factor's number of levels, or -1 if low values go left and 1 if they go right. `index` is the cut,
        or a factor's row of `csplit`. For a surrogate, `improve` is its agreement and `adj` its adjusted agreement.
        """
        splits = self._estimate.nodes.splits
        if not len(splits):
            return None
        variables = self._variables
        levels = np.array([len(variable.levels or ()) for variable in variables])[splits.variable]
        index = splits.cut.copy()
        of_factors = self._splits_of_factors()
        index[of_factors] = np.arange(1, len(of_factors) + 1)
        columns = {
            "count": splits.count,
            "ncat": np.where(levels > 0, levels, splits.below),
            "improve": self._estimate.improvements(),
            "index": index,
            "adj": splits.adjusted,
        }
        return marked_as_matrix(pd.DataFrame(columns, [variables[each].name for each in splits.variable], dtype=float))

    @property
    def csplit(self) -> np.ndarray | None:
        """A row for each split of a factor, with 1 for a level that goes left, 3 for right and 2 for neither."""
        variables = self._variables
        splits = [self._estimate.nodes.splits[index] for index in self._splits_of_factors()]
        if not splits:
            return None
        table = np.full((len(splits), max(len(variable.levels or ()) for variable in variables)), 2)
        for row, split in zip(table, splits, strict=True):
            sides = level_sides(split, variables[split.variable])
            row[: len(sides)] += sides
        return table

    def _splits_of_factors(self) -> np.ndarray:
        """Their places among the splits. As in R, those of ordered factors come last."""
        splits = self._estimate.nodes.splits
        is_ordered = self.ordered.to_numpy()[splits.variable]
        return np.append(np.flatnonzero(np.isnan(splits.cut)), np.flatnonzero(is_ordered))

    @property
    def variable_importance(self) -> pd.Series | None:
        """What each variable gains by its splits and as a surrogate, largest first. None if there are no splits."""
        nodes = self._estimate.nodes
        if len(nodes) == 1:
            return None
        names = np.array([variable.name for variable in self._variables], dtype=object)
        importances = self._estimate.importances(len(names))
        by_name = np.array(sorted(range(len(names)), key=lambda each: collation_key(names[each])))
        order = by_name[np.argsort(-importances[by_name], kind="stable")]
        order = order[importances[order] > 0]
        return pd.Series(importances[order], names[order])

    @property
    def ordered(self) -> pd.Series:
        """Whether each variable is an ordered factor."""
        return pd.Series({variable.name: variable.is_ordered for variable in self._variables})

    @property
    def numresp(self) -> int:
        """The number of values that R records for each node."""
        details = self._estimate.method.yval2(self._estimate.nodes)
        return 1 if details is None else details.shape[1] // 2 + 1

    @property
    def y(self) -> pd.Series:
        """The response of the training rows. A class is the number of its level."""
        rows = training_of(self).rows
        if self._estimate.classes is None:
            return pd.Series(response_of(rows, None).values, rows.labels)
        return pd.Series(as_factor(rows.response, rows.response_label).codes.astype(int) + 1, rows.labels)

    # Verbs

    @overload
    def predict(
        self, newdata: NewData | None = None, *, type: Literal["prob"], unseen: str = "error"
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        *,
        type: Literal["class", "vector"],
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: str | None = None,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: NewData | None = None,
        type: str | None = None,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame:
        """The mean of each row's node, or for classes a column of probabilities for each.

        `type="class"` gives the classes, `"vector"` the numbers of their levels, and `"matrix"` the node's `yval2`. Of
        two classes, the second is predicted where its probability is above `cutoff`. A row may lack predictors. With
        `unseen="na"`, a row that has a new level of a factor gets a missing value, where it would else be an error.
        """
        predicted = self._predicted(newdata, type, cutoff, unseen)
        if self._is_like_r and newdata is not None and len(self._estimate.nodes) == 1:
            return _without_row_names(predicted)  # as R has them from a tree with no split
        return predicted

    def _predicted(
        self, newdata: NewData | None, type: str | None, cutoff: float | None, unseen: str
    ) -> pd.Series | pd.DataFrame:
        estimate = self._estimate if newdata is not None else self._as_grown
        if type is None:
            type = "vector" if estimate.classes is None else "prob"
        if one_of(type, "type", ("vector", "prob", "class", "matrix")) in ("prob", "class"):
            predicted = classified(self, newdata, type, cutoff, unseen, estimate=estimate)
            # In R the classes have the names of their rows.
            has_names = type == "class" and self._is_like_r and isinstance(predicted, pd.Series)
            return marked_as_named(predicted) if has_names else predicted
        as_cutoff(cutoff, [], type)
        details = estimate.method.yval2(estimate.nodes) if type == "matrix" else None

        def of_nodes(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            if details is None:
                return rows.labelled(estimate.method.yval(estimate.nodes)[estimate.ends(rows)])
            return rows.labelled(details.to_numpy()[estimate.ends(rows)], range(details.shape[1]))

        return over_rows(self, newdata, of_nodes, unseen=unseen)

    @property
    def _as_grown(self) -> RpartEstimate:
        return replace(self._estimate, is_for_training_rows=True)

    def _training_ends(self) -> np.ndarray:
        return self._as_grown.ends(training_of(self).rows)

    def fitted(self) -> pd.Series | pd.DataFrame:
        """The mean of each training row's node, or for classes a column of probabilities for each."""
        return self.predict()

    def residuals(self, type: str = "usual") -> pd.Series:
        """The response less its prediction, or for classes the loss of the prediction: 1 if it is wrong, by default.

        For classes and counts, `type` may also be "pearson" or "deviance".
        """
        type = one_of(type, "type", ("usual", "pearson", "deviance"))
        estimate = self._estimate
        rows = training_of(self).rows
        values = response_of(rows, estimate.classes).values
        residuals = rows.labelled(estimate.method.residuals(type, values, estimate.nodes, self._training_ends()))
        # In R the residuals of classes have no names.
        return residuals.reset_index(drop=True) if self._is_like_r and estimate.classes else residuals

    def _pruned(self, cp: float) -> Self:
        """The subtree at `cp`. It shows the same call, as in R, but a refit is pruned too."""
        estimate = self._estimate.pruned(cp)
        if estimate is self._estimate:
            return self
        training = self._training
        if training is not None:
            training = replace(training, replay=training.replay.changed(**changes_for_cp(cp, overriding_control(self))))
        return replace(self, _estimate=estimate, _training=training, _figures=dict(self._figures))

    # Printouts

    def __repr__(self) -> str:
        return self._printout(settings.digits)

    def _printout(self, digits: int) -> str:
        return f"{self._size_text}\n\n{tree_text(self._estimate, self._variables, digits)}"

    @property
    def _size_text(self) -> str:
        return size_text(self._estimate.count, self._omitted)

    def _cp_text(self, digits: int) -> str:
        """What `printcp` prints."""
        used = sorted(set(self._split_names()) - {LEAF}, key=collation_key)
        parts = [
            f"\n{self._estimate.method.title}:\n{self.call}",
            root_text(self._estimate, used, digits),
            self._size_text,
            matrix_text(self.cptable, digits),
        ]
        return "\n\n".join(parts)

    def labels(
        self, digits: int = 4, minlength: int | None = None, pretty: int | None = None, collapse: bool = True
    ) -> np.ndarray | pd.DataFrame:
        """The condition that leads to each node, or without `collapse` the values that each sends left and right.

        Levels are shown as a, b, c… A `minlength` of 0 shows them whole, and one above 1 abbreviates them to that
        length. `pretty=True` stands for 4, and any number for 0.
        """
        if minlength is None and pretty is not None:
            minlength = 4 if pretty is True else 0
        minlength = as_count(1 if minlength is None else minlength, "minlength", 0)
        arguments = (self._estimate.nodes, self._variables, as_count(digits, "digits", 1, 22), minlength)
        if as_flag(collapse, "collapse") or len(self._estimate.nodes) == 1:
            return np.array(branch_labels(*arguments), dtype=object)
        return marked_as_matrix(pd.DataFrame(side_labels(*arguments), columns=["ltemp", "rtemp"]))

    def summary(self, cp: float = 0, digits: int | None = None) -> "RpartSummary":  # type: ignore[override]
        """The `cptable`, the importance of the variables, and each node with its competitors and surrogates.

        The nodes that pruning at `cp` would remove are left out.
        """
        digits = settings.digits if digits is None else as_count(digits, "digits", 1, 22)
        table = self.cptable
        importance = self.variable_importance
        parts = [f"Call:\n{self.call}\n  {self._size_text}", matrix_text(table, digits)]
        if importance is not None:
            parts.append(importance_text(importance))
        parts += node_texts(self._estimate, self._variables, as_number(cp, "cp"), digits)
        text = "\n\n".join(parts) + "\n"
        return RpartSummary(frame=self.frame, cptable=table, variable_importance=importance, _fit=self, _text=text)


def overriding_control(fit: Rpart) -> Mapping[str, object] | None:
    """The `control` of the fit's call, if its settings win over those that are given directly."""
    return training_of(fit, reads_rows=False).arguments.get("control") if fit._is_like_r else None


def without_folds(fit: Rpart) -> Rpart:
    """Folds that the user gave have an entry for each row, so a saved file has only their number."""
    xval = fit._control["xval"]
    return fit if isinstance(xval, int) else replace(fit, _control=fit._control | {"xval": len(np.unique(xval))})


@frozen_dataclass
class RpartSummary(Record):
    """The long description of a tree from `rpart`."""

    frame: pd.DataFrame
    cptable: pd.DataFrame
    variable_importance: pd.Series | None
    _fit: Rpart
    _text: str

    def __repr__(self) -> str:
        return self._text


@in_r.register
def _rpart_in_r(fit: Rpart) -> ListInR:
    entries = (
        "frame where call terms cptable method parms control functions numresp splits csplit variable.importance y "
        "ordered na.action"
    )
    forms = {"frame": lambda: fit.frame, "y": lambda: fit.y if fit._estimate.classes is None else fit.y.to_numpy()}
    has_splits = len(fit._estimate.nodes) > 1
    has = {
        "splits": has_splits,
        "csplit": len(fit._splits_of_factors()),
        "variable.importance": has_splits,
        "na.action": fit._omitted,
    }
    classes = fit._estimate.classes
    attributes = {
        "xlevels": {each.name: np.array(each.levels, dtype=object) for each in fit._variables if each.levels},
        "ylevels": None if classes is None else np.array(classes.lev, dtype=object),
    }
    return ListInR(fit, "rpart", entries, forms, has, attributes=attributes)


@in_r.register
def _summary_in_r(summary: RpartSummary) -> ListInR:
    """R's `summary` returns the tree itself."""
    return _rpart_in_r(summary._fit)


def _without_row_names(predicted: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    if isinstance(predicted, pd.Series):
        return pd.Series(predicted.array)
    return marked_as_matrix(predicted.reset_index(drop=True))
