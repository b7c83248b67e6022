"""How the results of a `glmnet` fit are arranged in tables.

Most families have one linear predictor, and their results have a column for each lambda. The multinomial family has a
linear predictor for each class, and its results gain a level of columns for the classes. A family chooses its layout.
"""

from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from statclf.base.values import Cells, matrix_cells
from statclf.internal import internal_dataclass
from statclf.models.core.classes import Classes
from statclf.printing.matrices import marked_as_sparse
from statclf.printing.numbers import format_numbers

SeriesOrFrame: TypeAlias = pd.Series | pd.DataFrame
# The columns in use: their names at one lambda, or else a dict by lambda. With `like_r` they are numbers from 1.
ColumnsInUse: TypeAlias = pd.Index | dict[str, pd.Index] | dict[str, np.ndarray]
Nonzero: TypeAlias = ColumnsInUse | dict[object, ColumnsInUse]  # The second form is by class.


class Lambdas(NamedTuple):
    """The lambdas at which a result is wanted."""

    values: np.ndarray
    labels: list[str]
    is_single: bool  # If so, the result has no axis for lambda.

    @classmethod
    def of_path(cls, values: np.ndarray) -> "Lambdas":
        """All the lambdas of a path, which R labels s0, s1…"""
        return cls(values, [f"s{step}" for step in range(len(values))], len(values) == 1)

    @classmethod
    def given(cls, values: np.ndarray, is_single: bool) -> "Lambdas":
        """The user's own lambdas, each labelled with its value."""
        return cls(values, [f"s={text.strip()}" for text in format_numbers(values)], is_single)


@internal_dataclass()
class OnePredictor:
    """The layout of a model with one linear predictor."""

    class_names = None
    class_axis = None

    def intercepts(self, values: np.ndarray, lambdas: Lambdas) -> SeriesOrFrame:
        """Label intercepts that are indexed by linear predictor and lambda."""
        return pd.Series(values[0], lambdas.labels)

    def predictions(self, values: np.ndarray, rows: pd.Index, lambdas: Lambdas) -> SeriesOrFrame:
        """Label predictions that have a column for each lambda and, within that, for each linear predictor."""
        if lambdas.is_single:
            return pd.Series(values[:, 0], rows)
        return pd.DataFrame(values, rows, lambdas.labels)

    def join_coefficients(self, by_predictor: list[SeriesOrFrame]) -> SeriesOrFrame:
        """One table from the coefficients of each linear predictor."""
        return by_predictor[0]

    def split_coefficients(self, table: SeriesOrFrame) -> list[SeriesOrFrame]:
        """The reverse of `join_coefficients`."""
        return [table]

    def join_nonzero(self, by_predictor: list[ColumnsInUse]) -> Nonzero:
        """One result from the columns that each linear predictor uses."""
        return by_predictor[0]

    def beta_in_r(self, beta: SeriesOrFrame, lambdas: Lambdas) -> pd.DataFrame | dict[object, pd.DataFrame]:
        """The entry `beta` of R's result."""
        return marked_as_sparse(pd.DataFrame(beta).set_axis(lambdas.labels, axis=1))

    def predictions_in_r(self, table: SeriesOrFrame, rows: pd.Index | None, lambdas: Lambdas) -> SeriesOrFrame:
        """Numeric predictions in R's form: a matrix with a column for each lambda, even if there is only one."""
        return _matrix_in_r(table, rows, lambdas)

    def classes_in_r(self, table: SeriesOrFrame, rows: pd.Index | None, lambdas: Lambdas) -> SeriesOrFrame:
        """Predicted classes in R's form: the same kind of matrix, but of text."""
        return _matrix_in_r(table, rows, lambdas)


@internal_dataclass()
class PredictorPerClass:
    """The layout of a model with a linear predictor for each class. Its methods do what those of `OnePredictor` do."""

    classes: Classes

    @property
    def class_names(self) -> list[str]:
        return self.classes.groups

    @property
    def class_axis(self) -> pd.Index:
        """The classes in their own type, to label an axis of a table."""
        return self.classes.group_axis

    def intercepts(self, values: np.ndarray, lambdas: Lambdas) -> SeriesOrFrame:
        return pd.DataFrame(values, self.class_axis, lambdas.labels)

    def predictions(self, values: np.ndarray, rows: pd.Index, lambdas: Lambdas) -> SeriesOrFrame:
        if lambdas.is_single:
            return pd.DataFrame(values, rows, self.class_axis)
        return pd.DataFrame(values, rows, pd.MultiIndex.from_product([lambdas.labels, self.class_axis]))

    def join_coefficients(self, by_predictor: list[SeriesOrFrame]) -> SeriesOrFrame:
        return pd.concat(by_predictor, axis=1, keys=self.class_axis)

    def split_coefficients(self, table: SeriesOrFrame) -> list[SeriesOrFrame]:
        return [table[label] for label in self.class_axis]

    def join_nonzero(self, by_predictor: list[ColumnsInUse]) -> Nonzero:
        return dict(zip(self.class_axis, by_predictor, strict=True))

    def beta_in_r(self, beta: SeriesOrFrame, lambdas: Lambdas) -> pd.DataFrame | dict[object, pd.DataFrame]:
        return {label: marked_as_sparse(pd.DataFrame(beta[label])) for label in self.class_axis}

    def predictions_in_r(self, table: SeriesOrFrame, rows: pd.Index | None, lambdas: Lambdas) -> SeriesOrFrame:
        """R gives an array that is indexed by row, class and lambda."""
        by_lambda_and_class = table.to_numpy().reshape(len(table), len(lambdas.labels), len(self.class_names))
        array = by_lambda_and_class.transpose(0, 2, 1)
        names = (rows, pd.Index(self.class_names), pd.Index(lambdas.labels))
        return Cells(array.ravel(order="F"), None, array.shape, names).to_python()

    def classes_in_r(self, table: SeriesOrFrame, rows: pd.Index | None, lambdas: Lambdas) -> SeriesOrFrame:
        """R drops the names of the rows here."""
        return _matrix_in_r(table, None, lambdas)


Layout: TypeAlias = OnePredictor | PredictorPerClass


def _matrix_in_r(table: SeriesOrFrame, rows: pd.Index | None, lambdas: Lambdas) -> SeriesOrFrame:
    cells = matrix_cells(pd.DataFrame(table))
    return replace(cells, dimnames=(rows, pd.Index(lambdas.labels))).to_matrix()
