"""Naive Bayes: predictors that are independent within each class, normal if numeric and else categorical."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.base.bag_of_words import BagOfWords
from statclf.base.contingency_table import Table
from statclf.base.values import cells_of
from statclf.errors import StatclfError, listing, one_of, quoted, warn
from statclf.formulas.design import MatrixLayout
from statclf.formulas.frame import Frame, ModelFrame, model_frame
from statclf.formulas.matrix_frame import matrix_frame, with_text_names
from statclf.inputs.accepted import (
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    PerLabel,
    Subset,
    VectorLike,
)
from statclf.inputs.class_labels import as_classes
from statclf.inputs.matrices import as_matrix
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number, check_lengths
from statclf.models.core.any_frame import frame_of_classes, is_formula_form
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified
from statclf.models.core.levels import GivesMeans
from statclf.models.core.replay import Replay, keeps_call
from statclf.models.discriminant.densities import THRESHOLD, LevelShares, Normal, WordShares
from statclf.models.discriminant.discriminant import as_prior, checked
from statclf.numerics.blocks.moments import Moments, column_moments, log_of, posterior
from statclf.printing.arrays import table_text
from statclf.printing.matrices import cells_text, marked_as_matrix
from statclf.printing.numbers import format_numbers
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import UNKNOWN, Kind, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Name, Verbatim

_SHOWN_WORDS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class NaiveBayesEstimate(GivesMeans):
    classes: Classes
    prior: np.ndarray
    densities: dict[str, Normal | LevelShares | WordShares]
    threshold: float = THRESHOLD
    eps: float = 0.0

    keeps_missing_predictors = True

    def means(self, rows: ModelFrame) -> np.ndarray:
        scores = np.repeat(log_of(self.prior)[:, None], len(rows), axis=1)
        variables = [rows.features()] if rows.design.is_one_matrix else [values for _, _, values in _variables(rows)]
        with np.errstate(all="ignore"):
            for density, values in zip(self.densities.values(), variables, strict=True):
                scores += density.log_densities(values, self.threshold, self.eps)
        return posterior(scores.T)

    def with_r_stand_ins(self) -> Self:
        """In R the threshold itself stands in for any share, spread or density of zero, even one that underflows."""
        densities = {
            name: replace(each, sds=np.where(each.sds == 0, self.threshold, each.sds))
            if isinstance(each, Normal)
            else each
            for name, each in self.densities.items()
        }
        # A threshold above the default is never lowered.
        threshold = math.nextafter(THRESHOLD, 1) if self.threshold == THRESHOLD else self.threshold
        return replace(self, densities=densities, threshold=threshold, eps=max(self.eps, math.ulp(0)))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NaiveBayes(Fit):
    """`apriori` counts the classes, and `prior` has their probabilities.

    `tables` has each predictor's mean and sd, or its levels' shares, by class. For a bag of words it has one table,
    "words", of each word's share.
    """

    _estimate: NaiveBayesEstimate
    _heading: str = "Y"

    def _made_by(self, replay: Replay) -> Self:
        fit = super()._made_by(replay)
        return replace(fit, _heading=deparse(replay.shown["y"])) if "y" in replay.shown else fit

    @property
    def levels(self) -> list[str]:
        return list(self._estimate.classes.lev)

    @property
    def prior(self) -> pd.Series:
        classes = self._estimate.classes
        return pd.Series(self._estimate.prior, classes.group_axis).reindex(classes.level_axis, fill_value=0.0)

    @property
    def apriori(self) -> Table:
        classes = self._estimate.classes
        counts = np.bincount(classes.present, classes.counts, len(self.levels))
        return Table(counts.astype(int), [self.levels], [self._heading])

    def _table(self, name: str) -> pd.DataFrame:
        classes = self._estimate.classes
        density = self._estimate.densities[name]
        if isinstance(density, WordShares):
            table = pd.DataFrame(density.shares, classes.group_axis, self._design.predictor_labels)
        else:
            table = density.table(classes)
        return table.reindex(classes.level_axis)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: self._table(name) for name in self._estimate.densities}

    @property
    def isnumeric(self) -> pd.Series:
        return pd.Series({name: isinstance(density, Normal) for name, density in self._estimate.densities.items()})

    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "class",
        threshold: float = THRESHOLD,
        eps: float = 0,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame:
        """Classes, or with `type="prob"` (R's "raw") probabilities. A row's missing predictors are left out.

        `threshold` stands in for a probability that is at most `eps`. Unless you raise it, it is lowered where it
        would outweigh a level that was seen. Of two classes, the second is predicted where its probability is above
        `cutoff`. With `unseen="na"`, a row that has a new level of a factor gets a missing value.
        """
        type = one_of(type, "type", ("raw", *CLASSIFIER_TYPES))
        threshold = as_number(threshold, "threshold", 0, 1)
        estimate = replace(self._estimate, threshold=threshold, eps=as_number(eps, "eps", 0))
        estimate = estimate.with_r_stand_ins() if self._is_like_r else estimate
        return classified(self, newdata, "prob" if type == "raw" else type, cutoff, unseen, estimate=estimate)

    def __repr__(self) -> str:
        priors = table_text(self.prior.to_numpy(), [self.levels], [self._heading])
        return (
            f"\nNaive Bayes Classifier for Discrete Predictors\n\nCall:\n{self._call_in_r().text()}\n\n"
            f"A-priori probabilities:\n{priors}\n\nConditional probabilities:\n"
        ) + "\n".join(f"{self._table_text(name)}\n" for name in self._estimate.densities)

    def _call_in_r(self) -> Call:
        """e1071 shows the call of its method for matrices, to which a formula is handed on."""
        text = "naiveBayes(x = X, y = Y, laplace = laplace)" if self._design.has_formula else self.call.text()
        return replace(self.call, shown=Verbatim(text.replace("(", ".default(", 1)))

    def _tables_in_r(self) -> dict[str, Table | pd.DataFrame]:
        def as_table(name: str, table: pd.DataFrame) -> Table | pd.DataFrame:
            if isinstance(self._estimate.densities[name], Normal):
                return marked_as_matrix(pd.DataFrame(table.to_numpy(), self.levels), (self._heading, name))
            return Table(table.to_numpy(), [self.levels, list(table.columns)], (self._heading, name))

        return {name: as_table(name, table) for name, table in self.tables.items()}

    def _table_text(self, name: str) -> str:
        density = self._estimate.densities[name]
        if isinstance(density, Normal):
            values = np.full((2, len(self.levels)), np.nan)
            values[:, self._estimate.classes.present] = density.means, density.sds
            cells = list(map(format_numbers, values))
            return cells_text(cells, self.levels, ["[,1]", "[,2]"], row_title=self._heading, column_title=name)
        table = self._table(name)
        if isinstance(density, LevelShares):
            return table_text(table.to_numpy(), [self.levels, list(table.columns)], [self._heading, name])
        shown = table.iloc[:, np.argsort(-table.sum().to_numpy(), kind="stable")[:_SHOWN_WORDS]]
        kind = "Bernoulli" if density.are_flags else "multinomial"
        title = f"commonest {shown.shape[1]} of {table.shape[1]:,} words ({kind})"
        return table_text(shown.to_numpy(), [self.levels, list(map(str, shown.columns))], [self._heading, title])


@in_r.register
def _bayes_in_r(fit: NaiveBayes) -> ListInR:
    return ListInR(
        fit, "naiveBayes", "apriori tables levels isnumeric call", {"tables": fit._tables_in_r, "call": fit._call_in_r}
    )


@r_function(
    "e1071::naiveBayes",
    returns=result("naiveBayes"),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formula_formals="x data laplace",
    among_columns="subset",
    r_defaults={"like_r": True},
)
@keeps_call()
def naiveBayes(
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    laplace: float = 0,
    *,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    prior: PerLabel | None = None,
    like_r: bool = False,
) -> NaiveBayes:
    """The naive Bayes classifier, as `naiveBayes("Species ~ .", data=iris)` or `naiveBayes(x, y)`.

    `laplace` is added to every count of a factor's table. By default (`na_action="na.pass"`) a row with a missing
    predictor still counts towards the tables of the others.

    `x` may be a bag of words or a sparse matrix, which stays sparse. Its counts are multinomial, and the flags of a
    bag with `binary=True` are Bernoulli. `prior` has a probability for each class, by default its share of the rows.

    The fit has `apriori` and `tables`. `predict` gives classes, or probabilities with `type="prob"`.

    With `like_r`, `predict` takes its `threshold` for every share, spread or density of zero, as R does.
    The shares of a text column then also leave `laplace` out of their totals.

    >>> fit = naiveBayes("Direction ~ Lag1 + Lag2", data=data("Smarket"), subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, -1.5], "Lag2": [1.1, -0.8]}, type="raw"))
           Down        Up
    1 0.5194220 0.4805780
    2 0.4604075 0.5395925
    """
    laplace = as_number(laplace, "laplace", 0)
    passes = na_action in (None, "na.pass", "na_pass", "pass")
    options: dict[str, Any] = {
        "subset": subset,
        "na_action": None if passes else na_action,
        "keeps_missing_predictors": passes,
    }
    by_formula = is_formula_form("naiveBayes", "y", x, y, formula, data=data, functions=functions, env=env)
    frame: Frame
    if by_formula:
        frame = frame_of_classes(formula, data, functions=functions, env=env, keeps_unused_levels=True, **options)
    elif isinstance(x, BagOfWords) or hasattr(x, "tocsr"):
        frame = matrix_frame(x, as_classes(y, "y"), subset=subset, na_action=options["na_action"], keeps_sparse=True)
    else:
        frame = _frame_of_columns(x, y, options)
    _check_terms(frame)
    classes = Classes.of_response(frame) if by_formula else replace(Classes.of_response(frame), name="y")
    classes.check_groups()
    densities: dict[str, Normal | LevelShares | WordShares]
    if frame.design.is_one_matrix:
        densities = {"words": _word_shares(frame.outline, classes, laplace, isinstance(x, BagOfWords) and x.binary)}
    else:
        of_variables = dict(_densities(frame, classes, laplace))
        source = data if by_formula else x
        for name, density in of_variables.items() if like_r and laplace else ():
            is_text = isinstance(source, pd.DataFrame) and name in source and cells_of(source[name]).kind == "character"
            if is_text and isinstance(density, LevelShares):
                of_variables[name] = density.of_rows_alone(laplace)
        _warn_of_stand_ins(of_variables, np.array(classes.groups))
        densities = {**of_variables}
    estimate = NaiveBayesEstimate(
        count=len(frame), classes=classes, prior=as_prior(prior, classes), densities=densities
    )
    return NaiveBayes._of(frame, estimate)


def _word_shares(rows: ModelFrame, classes: Classes, laplace: float, are_flags: bool) -> WordShares:
    counts: Any = rows.features()
    if counts.data.min(initial=0) < 0:
        raise StatclfError("naiveBayes takes a sparse x as counts, but it has a negative value. Give x.toarray().")
    return WordShares.of(counts, classes.codes_in(rows), classes.counts, laplace, are_flags)


def _frame_of_columns(x: object, y: object, options: dict[str, Any]) -> ModelFrame:
    """Each column of x may be a factor, and have gaps, so each is a variable of its own."""
    columns = as_matrix(x, "x")
    frame = model_frame(*_with_classes(columns, y), keeps_unused_levels=True, **options)
    return replace(frame, design=replace(frame.design, layout=MatrixLayout(columns.columns)))


def _with_classes(x: pd.DataFrame, y: Any) -> tuple[str, pd.DataFrame]:
    """A formula and its data. Messages call the classes y, unless a predictor has that name."""
    classes = as_classes(y, "y")
    name = "(class)" if "y" in x.columns else "y"
    check_lengths({"x": len(x), "y": len(classes)})
    return f"`{name}` ~ .", with_text_names(x).assign(**{name: classes})


def _check_terms(frame: Frame) -> None:
    refuse_offset(frame, "naiveBayes")
    products = frame.design.terms.products
    if not products:
        raise StatclfError("naiveBayes was given no predictors.")
    interactions = [":".join(product) for product in products if len(product) > 1]
    if interactions:
        raise StatclfError(
            f"naiveBayes treats predictors as independent, so takes no interaction: {listing(interactions)}."
        )


def _variables(frame: ModelFrame) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each predictor's name, its variable's label, and its numbers or codes. A matrix is a predictor a column."""
    for label, coding in frame.design.codings.items():
        variable = frame.design.terms.variables[label]
        values = frame.variables[label]
        name = variable.name if isinstance(variable, Name) else label
        if coding.is_factor:
            yield name, label, values
        else:
            yield from ((name + suffix, label, column) for suffix, column in zip(coding.names, values.T, strict=True))


def _densities(frame: Frame, classes: Classes, laplace: float) -> Iterator[tuple[str, Normal | LevelShares]]:
    codings = frame.design.codings
    groups = len(classes.groups)

    names = [(name, label) for name, label, _ in _variables(frame.outline)]

    def sums(rows: ModelFrame) -> dict[int, Moments | np.ndarray]:
        codes = classes.codes_in(rows)
        found = {}
        numeric: dict[int, np.ndarray] = {}
        for place, (_, label, values) in enumerate(_variables(rows)):
            if codings[label].is_factor:
                shape = (groups, len(codings[label].names))
                cells = np.ravel_multi_index((codes[values >= 0], values[values >= 0]), shape)
                found[place] = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
            else:
                numeric[place] = values
        return found | dict(zip(numeric, column_moments(list(numeric.values()), codes, groups), strict=True))

    totals = frame.gather(sums)
    for place, (name, label) in enumerate(names):
        found = totals[place]
        if isinstance(found, Moments):
            yield name, Normal.of(checked(found, [name]))
        else:
            yield name, LevelShares.of(found, codings[label].names, laplace)


def _warn_of_stand_ins(densities: dict[str, Normal | LevelShares], groups: np.ndarray) -> None:
    """One warning for each kind of fault, however many predictors have it."""
    found: dict[tuple[str, str], list[tuple[str, np.ndarray]]] = {}
    for name, density in densities.items():
        unknown = np.isnan(density.sds if isinstance(density, Normal) else density.shares.sum(axis=1))
        if isinstance(density, Normal) and (flat := density.sds == 0).any():
            remedy = "A small share of its overall spread stands in" if density.overall_sd else "It is ignored"
            found.setdefault(("zero variance", remedy), []).append((name, groups[flat]))
        if unknown.any():
            found.setdefault(("too few values", "Those of all classes stand in"), []).append((name, groups[unknown]))
    for (fault, remedy), ((name, where), *others) in found.items():
        also = f" Likewise, in some class: {listing(other for other, _ in others)}." if others else ""
        warn(f"{name} has {fault} in class {quoted(where)}. {remedy}.{also}", about=f"{fault}: {remedy}")


def _kind_of_predictions(given: Given) -> Kind:
    """e1071 gives the rows of its probabilities no names."""
    return Kind(r_class="unnamed rows") if given["type"].value == "raw" else UNKNOWN


r_method(
    "predict",
    "naiveBayes",
    returns=_kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata type threshold eps",
)
