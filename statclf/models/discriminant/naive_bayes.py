"""The naive Bayes classifier, which takes the predictors to be independent within each class.

A group is a class that has rows. Group k has the prior probability π_k, and within it predictor j has the density f_kj,
which is normal for a number and a table of shares for a factor. By Bayes' rule the posterior probability of the group
is proportional to π_k f_k1(x_1) ⋯ f_kp(x_p).

`_fit_densities` and `NaiveBayesEstimate.means` are the method. The densities themselves are in densities.py, with the
small stand-ins that keep any of them from being zero.
"""

import math
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self, overload

import numpy as np
import pandas as pd

from statclf.base.bag_of_words import BagOfWords
from statclf.base.contingency_table import Table
from statclf.base.values import cells_of
from statclf.errors import StatclfError, listing, one_of, quoted, warn
from statclf.formulas.frame import Frame, ModelFrame, in_memory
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
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified
from statclf.models.core.levels import GivesMeans
from statclf.models.core.predictors import Predictor, predictors_of
from statclf.models.core.replay import Replay, keeps_call
from statclf.models.discriminant.columns import refuse_extreme_values
from statclf.models.discriminant.densities import THRESHOLD, Density, LevelShares, Normal, WordShares
from statclf.models.discriminant.naive_bayes_data import naive_bayes_frame
from statclf.models.discriminant.priors import as_prior
from statclf.numerics.blocks.moments import Moments, column_moments
from statclf.numerics.probabilities import log_of, posterior
from statclf.printing.arrays import table_text
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import UNKNOWN, Kind, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Verbatim

if TYPE_CHECKING:
    from statclf.models.discriminant.naive_bayes_tables import ConditionalTable


def _fit_densities(frame: Frame, classes: Classes, laplace: float) -> dict[str, Density]:
    """Estimate the distribution of each predictor within each group, in one pass over the rows."""
    statistics = frame.gather(lambda rows: _sufficient_statistics(rows, classes))
    densities: dict[str, Density] = {}
    for position, predictor in enumerate(predictors_of(frame.template)):
        statistic = statistics[position]
        if isinstance(statistic, Moments):
            refuse_extreme_values(statistic, [predictor.name])
            densities[predictor.name] = Normal.of(statistic)
        else:
            assert predictor.levels is not None
            densities[predictor.name] = LevelShares.of(statistic, predictor.levels, laplace)
    return densities


@frozen_dataclass
class NaiveBayesEstimate(GivesMeans):
    """The prior and the densities, with the `threshold` and `eps` of `predict`."""

    classes: Classes
    prior: np.ndarray
    densities: dict[str, Density]  # by the name of the predictor, or "words" for all the columns of a bag
    threshold: float = THRESHOLD
    eps: float = 0.0

    keeps_missing_predictors = True

    def means(self, rows: ModelFrame) -> np.ndarray:
        """The posterior probabilities. The product is computed as a sum of logs, which cannot underflow."""
        if rows.design.is_one_matrix:
            predictors = [rows.features()]
        else:
            predictors = [predictor.values for predictor in predictors_of(rows)]
        scores = np.repeat(log_of(self.prior)[:, None], len(rows), axis=1)  # groups × rows
        with np.errstate(all="ignore"):
            for density, values in zip(self.densities.values(), predictors, strict=True):
                scores += density.log_densities(values, self.threshold, self.eps)
        return posterior(scores.T)

    def with_r_stand_ins(self) -> Self:
        """Follow R, where `threshold` itself replaces any share, spread or density of zero, even after underflow."""
        densities = dict(self.densities)
        for name, density in self.densities.items():
            if isinstance(density, Normal):
                densities[name] = replace(density, sds=np.where(density.sds == 0, self.threshold, density.sds))
        # The densities never lower a threshold that is above the default, so the next float up keeps it as it is.
        threshold = math.nextafter(THRESHOLD, 1) if self.threshold == THRESHOLD else self.threshold
        smallest_float = math.ulp(0)
        return replace(self, densities=densities, threshold=threshold, eps=max(self.eps, smallest_float))


def _sufficient_statistics(rows: ModelFrame, classes: Classes) -> dict[int, Moments | np.ndarray]:
    """By the position of each predictor: the group moments of a number, or the counts of a factor's levels.

    The results for the partitions of a Dask frame add up to those for all of its rows.
    """
    codes = classes.codes_in(rows)
    n_groups = len(classes.groups)
    statistics: dict[int, Moments | np.ndarray] = {}
    numeric = {}
    for position, predictor in enumerate(predictors_of(rows)):
        if predictor.levels is None:
            numeric[position] = predictor.values
        else:
            statistics[position] = _level_counts(predictor, codes, n_groups)
    # One call serves all the numeric predictors, so that the rows are sorted into their groups only once.
    moments = column_moments(list(numeric.values()), codes, n_groups)
    statistics.update(zip(numeric, moments, strict=True))
    return statistics


def _level_counts(factor: Predictor, codes: np.ndarray, n_groups: int) -> np.ndarray:
    """The table of groups × levels, without the rows in which the factor is missing."""
    assert factor.levels is not None
    shape = (n_groups, len(factor.levels))
    is_present = factor.values >= 0
    cells = np.ravel_multi_index((codes[is_present], factor.values[is_present]), shape)
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape)


def _fit_word_shares(rows: ModelFrame, classes: Classes, laplace: float, are_flags: bool) -> WordShares:
    """Estimate one distribution for all the columns of a sparse matrix of counts or flags."""
    counts = rows.features()
    assert not isinstance(counts, np.ndarray)
    if counts.data.min(initial=0) < 0:
        raise StatclfError("naiveBayes takes a sparse x as counts, but it has a negative value. Give x.toarray().")
    return WordShares.of(counts, classes.codes_in(rows), classes.counts, laplace, are_flags)


@frozen_dataclass
class NaiveBayes(Fit):
    """`apriori` counts the classes, and `prior` has their probabilities.

    `tables` has each predictor's mean and sd, or its levels' shares, by class. For a bag of words it has one table,
    "words", of each word's share.
    """

    _estimate: NaiveBayesEstimate
    _heading: str = "Y"  # what the printout calls the response

    def _made_by(self, replay: Replay) -> Self:
        """After `naiveBayes(x, y)`, R heads its tables with the caller's expression for `y`."""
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
        counts = np.bincount(classes.present, weights=classes.counts, minlength=len(self.levels))
        return Table(counts.astype(int), [self.levels], [self._heading])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table.name: table.as_frame() for table in self._conditional_tables()}

    @property
    def isnumeric(self) -> pd.Series:
        return pd.Series({name: isinstance(density, Normal) for name, density in self._estimate.densities.items()})

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["class"] = "class",
        threshold: float = THRESHOLD,
        eps: float = 0,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["prob", "raw"] = ...,
        threshold: float = THRESHOLD,
        eps: float = 0,
        *,
        unseen: str = "error",
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "class",
        threshold: float = THRESHOLD,
        eps: float = 0,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame: ...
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
        """Predict classes, or probabilities with `type="prob"` (R's "raw"). A row's missing predictors are left out.

        `threshold` stands in for a probability that is at most `eps`. Unless you raise it, it is lowered where it
        would outweigh a level that was seen. Of two classes, the second is predicted where its probability is above
        `cutoff`. With `unseen="na"`, a row that has a new level of a factor gets a missing value.
        """
        type = one_of(type, "type", ("raw", *CLASSIFIER_TYPES))
        if type == "raw":
            type = "prob"
        threshold = as_number(threshold, "threshold", 0, 1)
        eps = as_number(eps, "eps", 0)
        estimate = replace(self._estimate, threshold=threshold, eps=eps)
        if self._is_like_r:
            estimate = estimate.with_r_stand_ins()
        return classified(self, newdata, type, cutoff, unseen, estimate=estimate)

    def __repr__(self) -> str:
        priors = table_text(self.prior.to_numpy(), [self.levels], [self._heading])
        tables = "\n".join(f"{table.text()}\n" for table in self._conditional_tables())
        return (
            f"\nNaive Bayes Classifier for Discrete Predictors\n\nCall:\n{self._call_in_r().text()}\n\n"
            f"A-priori probabilities:\n{priors}\n\nConditional probabilities:\n{tables}"
        )

    def _conditional_tables(self) -> "list[ConditionalTable]":
        from statclf.models.discriminant.naive_bayes_tables import ConditionalTable

        estimate = self._estimate
        return [
            ConditionalTable(name, density, estimate.classes, self._design, self._heading)
            for name, density in estimate.densities.items()
        ]

    def _call_in_r(self) -> Call:
        """R hands a formula on to `naiveBayes.default`, its method for matrices, and shows the call of that method."""
        text = "naiveBayes(x = X, y = Y, laplace = laplace)" if self._design.has_formula else self.call.text()
        return replace(self.call, shown=Verbatim(text.replace("(", ".default(", 1)))


@in_r.register
def _naive_bayes_in_r(fit: NaiveBayes) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""

    def tables() -> dict[str, Table | pd.DataFrame]:
        return {table.name: table.as_in_r() for table in fit._conditional_tables()}

    return ListInR(
        fit, "naiveBayes", "apriori tables levels isnumeric call", {"tables": tables, "call": fit._call_in_r}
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
    x: MatrixLike | str | None = None,
    y: VectorLike | FrameLike | None = None,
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
    frame = naive_bayes_frame(x, y, formula, data, subset=subset, na_action=na_action, functions=functions, env=env)
    classes = Classes.of_response(frame)
    if formula is None:
        classes = replace(classes, name="y")
    classes.check_groups()
    densities: dict[str, Density]
    if frame.design.is_one_matrix:
        are_flags = isinstance(x, BagOfWords) and x.binary
        densities = {"words": _fit_word_shares(in_memory(frame), classes, laplace, are_flags)}
    else:
        densities = _fit_densities(frame, classes, laplace)
        if like_r and laplace:
            densities = _with_text_smoothed_as_in_r(densities, x if formula is None else data, laplace)
        _warn_of_stand_ins(densities, classes)
    prior = as_prior(prior, classes)
    return NaiveBayes._of(
        frame, NaiveBayesEstimate(count=len(frame), classes=classes, prior=prior, densities=densities)
    )


def _with_text_smoothed_as_in_r(densities: dict[str, Density], data: object, laplace: float) -> dict[str, Density]:
    """Give R's shares to the predictors that are columns of text in `data`, as opposed to factors."""
    if not isinstance(data, pd.DataFrame):
        return densities
    smoothed = dict(densities)
    for name, density in densities.items():
        if isinstance(density, LevelShares) and name in data and cells_of(data[name]).kind == "character":
            smoothed[name] = density.as_r_smooths_text(laplace)
    return smoothed


def _warn_of_stand_ins(densities: dict[str, Density], classes: Classes) -> None:
    """Warn of distributions that could not be estimated: once for each kind of fault, however many have it."""
    # For each fault and its remedy, the predictors that have it, each with a mask of the groups concerned.
    faults: dict[tuple[str, str], dict[str, np.ndarray]] = defaultdict(dict)
    for name, density in densities.items():
        if isinstance(density, Normal):
            if (density.sds == 0).any():
                remedy = "A small share of its overall spread stands in" if density.overall_sd else "It is ignored"
                faults["zero variance", remedy][name] = density.sds == 0
            is_unknown = np.isnan(density.sds)
        else:
            is_unknown = np.isnan(density.shares.sum(axis=1))
        if is_unknown.any():
            faults["too few values", "Those of all classes stand in"][name] = is_unknown
    for (fault, remedy), masks in faults.items():
        first, *others = masks
        groups = np.array(classes.groups)[masks[first]]
        likewise = f" Likewise, in some class: {listing(others)}." if others else ""
        warn(f"{first} has {fault} in class {quoted(groups)}. {remedy}.{likewise}", about=f"{fault}: {remedy}")


def _kind_of_predictions(given: Given) -> Kind:
    """Tell the porter of R scripts that e1071 gives the rows of its probabilities no names."""
    return Kind(r_class="unnamed rows") if given["type"].value == "raw" else UNKNOWN


r_method(
    "predict",
    "naiveBayes",
    returns=_kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata type threshold eps",
)
