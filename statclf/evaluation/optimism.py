"""Harrell's bootstrap, which corrects a model's score on its own rows (Harrell, Lee and Mark 1996).

That score is the *apparent* one. To learn how much it flatters the model, the model is fitted to each of many resamples
of the rows, and scored both on that resample and on the original rows. The mean difference is the *optimism*, and the
apparent score less the optimism is the *corrected* score.

The resamples are fitted in `resampled_fits.py`. The method fails for a model that memorises its rows, which
`optimism_check.py` detects.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.evaluation.cross_validation import MetricLike, Selection
from statclf.evaluation.validation_results import score_table
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit
from statclf.models.core.record import Record
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.progress import progress

MOST_RESAMPLES = 100_000


@frozen_dataclass
class Optimism(Record):
    """The `apparent` score, its `optimism`, and the `corrected` score, which is the first less the second.

    `out_of_bag` is the mean score of the resamples' models on the rows that they left out, which is a little too harsh.
    With a list of metrics, each is a Series. `replicates` has the optimism in each resample, by its number. Of the `R`
    resamples, `failed` could not be fitted or scored, and are not among them.
    """

    metric: str | list[str]
    labels: list[str]  # of the metrics, with the class that each is about
    apparent: float | pd.Series
    optimism: float | pd.Series
    corrected: float | pd.Series
    out_of_bag: float | pd.Series
    replicates: pd.Series | pd.DataFrame
    R: int
    failed: int
    heading: str
    _notes: list[str]

    def __repr__(self) -> str:
        columns = {name: np.atleast_1d(self[name]) for name in ("apparent", "optimism", "corrected")}
        notes = "".join(f"\n({note})" for note in self._notes)
        return f"{self.heading}\n\n{score_table(self.labels, columns)}{notes}"


@public_function
def optimism(
    fit: Fit | HoldsFit,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    R: float = 200,
    *,
    groups: VectorLike | str | None = None,
    select: Selection | None = None,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    weights: str | None = None,
) -> Optimism:
    """Correct a fit's score on its own rows for overfitting, by Harrell's bootstrap of `R` resamples.

    All that the fit learnt is learnt again in each resample: its imputation, its selection of terms and its tuning.
    With `groups`, a vector or a column's name, whole subjects are resampled. The other arguments are those of
    `cross_validate`.

    The result has the `apparent` score, its `optimism` and the `corrected` score, which is apparent − optimism. So the
    optimism of a loss is negative. `replicates` has that of each resample, and `failed` counts those that have none.

    The method is too kind to a model that can memorise its rows. So it warns if the score `out_of_bag`, on the rows
    that each resample left out, is far worse. If the model also fits its rows perfectly, as one nearest neighbour
    does, it stops.

    R: none; nearest is `rms::validate`.

    >>> set_seed(1)
    >>> optimism(lm("mpg ~ wt + hp + qsec", data=data("mtcars")), metric="rmse", R=50)
    Optimism by the bootstrap: 50 resamples of 32 rows
    <BLANKLINE>
            apparent    optimism    corrected
    rmse       2.411     -0.3286         2.74
    """
    from statclf.evaluation.optimism_check import doubts_about
    from statclf.evaluation.resampled_fits import Procedure, resampled_scores

    R = as_count(R, "R", 1, MOST_RESAMPLES)
    procedure = Procedure.of(fit, metric, groups, select, positive, cutoff, type, weights)
    with one_blas_thread(), progress("optimism", R, "resamples") as advance:
        found = resampled_scores(procedure, R, advance)
    doubts = doubts_about(procedure, found)
    found.give_warnings()

    is_list = isinstance(metric, list | tuple)
    replicates = found.replicates

    def as_asked(by_metric: pd.Series) -> Any:
        return by_metric if is_list else float(by_metric.iloc[0])

    return Optimism(
        metric=list(replicates.columns) if is_list else replicates.columns[0],
        labels=[each.label for each in procedure.metrics],
        apparent=as_asked(found.apparent),
        optimism=as_asked(found.optimism),
        corrected=as_asked(found.corrected),
        out_of_bag=as_asked(found.out_of_bag),
        replicates=replicates if is_list else replicates.iloc[:, 0],
        R=R,
        failed=len(found.failures),
        heading=_heading(R, len(procedure.refits), procedure.group_count, procedure.cutoff),
        _notes=found.notes() + doubts,
    )


def _heading(R: int, rows: int, groups: int | None, cutoff: float | None) -> str:
    resamples = "1 resample" if R == 1 else f"{R} resamples"
    units = f"{rows} rows" if groups is None else f"{groups} groups, which have {rows} rows"
    at_cutoff = "" if cutoff is None else f", at cutoff {cutoff:g}"
    return f"Optimism by the bootstrap: {resamples} of {units}{at_cutoff}"
