"""Reading the `cluster` argument of robust covariances: a formula, a vector or a frame.

Each variable in it is one *way* of clustering, such as by person or by site. There may be one or two.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, warn
from statclf.formulas.formula import names_in_texts
from statclf.formulas.terms import expand
from statclf.inputs.accepted import VectorLike
from statclf.inputs.frames import as_data, column_names
from statclf.models.core.training import Training
from statclf.rlang.deparser import plain_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory
from statclf.rlang.tree import Name
from statclf.rlang.values import plain

# With fewer clusters than this, clustered standard errors tend to be too small.
_FEW_CLUSTERS = 20


def cluster_codes(
    training: Training, cluster: str | VectorLike | pd.DataFrame, kept: np.ndarray
) -> dict[str, np.ndarray]:
    """Return for each way, under its name, the cluster of each of the `kept` rows, numbered from 0."""
    if isinstance(cluster, str):
        vectors = _evaluated(training, cluster if "~" in cluster else f"~ {cluster}")
    elif isinstance(cluster, pd.DataFrame):
        vectors = {str(name): column for name, column in cluster.items()}
    else:
        vectors = {str(getattr(cluster, "name", None) or "cluster"): cluster}
    if len(vectors) not in (1, 2):
        raise StatclfError(f"cluster must give one or two ways of clustering, not {len(vectors)}.")
    ways = {}
    for name, values in vectors.items():
        codes = training.factor_for_rows(values, f"The cluster {name}", kept).codes
        ways[name] = pd.factorize(codes)[0]
        count = ways[name].max() + 1
        if count < 2:
            raise StatclfError(f"{name} makes only one cluster of the fit's rows, so it gives no standard errors.")
        if count < _FEW_CLUSTERS:
            warn(
                f"{name} makes only {count} clusters. With fewer than about {_FEW_CLUSTERS}, clustered standard errors "
                "tend to be too small."
            )
    return ways


def _evaluated(training: Training, formula: str) -> dict[str, Any]:
    """Evaluate each variable of a one-sided formula on all the rows of the fit's data."""
    terms = expand(formula)
    if terms.response is not None or any(len(product) > 1 for product in terms.products):
        raise StatclfError('Write clusters as "~ id", as "~ id + site" for two ways, or as "~ interaction(a, b)".')
    if not training.frame.design.has_formula:
        raise StatclfError("A fit to a matrix has no data to find clusters in. Give vcovCL a vector.")
    training.replay.check_columns(formula=formula)
    data = as_data(training.given_data, "data", names_in_texts(formula))
    evaluator = Evaluator(data, Memory(), every_name=column_names(training.given_data, "data"))
    vectors = {}
    for label in terms.predictors:
        variable = terms.variables[label]
        # A column is taken as it is, since identifiers may be dates, or integers too long for a float.
        is_column = isinstance(variable, Name) and len(evaluator.positions.get(variable.name, [])) == 1
        name = plain_name(variable)
        if is_column:
            vectors[name] = data.iloc[:, evaluator.positions[name][0]].array
        else:
            vectors[name] = plain(evaluator.per_row(variable))
    return vectors
