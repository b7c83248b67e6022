"""statclf's models as scikit-learn estimators, which read their predictors through a formula."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import public_function, public_methods
from statclf.errors import ArgumentError, StatclfError, brief, from_extra, listing, quoted, suggestion
from statclf.formulas.formula import names_in_texts, sides, two_sided
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import matching_columns
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.models.core.fit import new_rows_of
from statclf.models.core.interface import fit_of, has_level, level_of, one_model
from statclf.models.core.levels import GivesMeans, Predicts
from statclf.models.descent.logistic_gd import logistic_gd
from statclf.models.descent.perceptron import perceptron
from statclf.models.discriminant.lda import lda
from statclf.models.discriminant.naive_bayes import naiveBayes
from statclf.models.discriminant.qda import qda
from statclf.models.penalised.cv_glmnet import cv_glmnet
from statclf.models.penalised.glmnet import glmnet
from statclf.models.regression.glm import glm
from statclf.models.regression.glm_nb import glm_nb
from statclf.models.regression.lm import lm
from statclf.models.regression.multinom import multinom
from statclf.models.regression.polr import polr
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.rlang.tree import Name, names_in

from_extra("sklearn", "sklearn", "statclf.sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils.metaestimators import available_if  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d  # noqa: E402

__all__ = ["FormulaClassifier", "FormulaRegressor"]

# What X and y stand in for, and what would give no fit to predict from.
_RESERVED = ("x", "y", "grouping", "formula", "data", "CV")
_FOR_TWO_CLASSES = (glm, logistic_gd, perceptron)
_FOR_SPARSE_X = (glmnet, cv_glmnet)
_MOST_REPEATS = 10_000_000


@public_methods
class _FormulaEstimator(BaseEstimator):
    _other_kind: ClassVar[tuple[Callable[..., Any], ...]]  # the models that only the other estimator takes

    def __init__(self, model: Callable[..., Any], formula: str = "~ .", **arguments: Any) -> None:
        self.model = model
        self.formula = formula
        self._given = frozenset(arguments)
        self.__dict__.update(arguments)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """`model`, `formula`, and the model's arguments that were given. Any other attribute is the user's own."""
        names = {"model", "formula", *self._given}
        if inspect.isfunction(self.model):
            names.update(_argument_names(self.model))
        return {name: value for name, value in vars(self).items() if name in names}

    def set_params(self, **params: Any) -> Self:
        """Set `model`, `formula` or any argument of the model. None leaves an argument at the model's default."""
        if inspect.isfunction(model := params.get("model", self.model)):
            _check_names(model, {name: value for name, value in params.items() if name not in self.get_params()})
        self._given = self._given.union(params)
        self.__dict__.update(params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        # By default, the argument lambda_ would pass for something learnt.
        return "fit_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.allow_nan = "impute(" in str(self.formula)
        tags.input_tags.sparse = self.model in _FOR_SPARSE_X and self.formula == "~ ."
        tags.non_deterministic = self.model is cv_glmnet
        return tags

    def _arguments(self) -> dict[str, Any]:
        takes_formula = inspect.isfunction(self.model) and "formula" in inspect.signature(self.model).parameters
        if not takes_formula or self.model in self._other_kind:
            given = getattr(self.model, "__name__", None) or brief(self.model)
            kind = "classes, such as lda" if isinstance(self, ClassifierMixin) else "numbers, such as lm"
            raise StatclfError(
                f"The model of a {type(self).__name__} is one of the functions that fit a formula to {kind}, "
                f"not {given}."
            )
        params = self.get_params().items()
        arguments = {name: value for name, value in params if name not in ("model", "formula") and value is not None}
        _check_names(self.model, arguments)
        if self.model is glmnet and np.size(arguments.get("lambda_", [])) != 1:
            raise StatclfError("glmnet needs a single lambda_ here. Search over it, or let cv_glmnet choose one.")
        return arguments

    def _weighted(self, data: pd.DataFrame, arguments: dict[str, Any], sample_weight: Any) -> dict[str, Any]:
        """The model's arguments, with its data. One without weights gets repeated rows, which is what bagging needs."""
        if sample_weight is None:
            return arguments | {"data": data}
        if "weights" in arguments:
            raise StatclfError("Give either weights or sample_weight, but not both.")
        weights = as_numbers(_unmasked(sample_weight), "sample_weight")
        check_lengths({"X": data.shape[0], "sample_weight": len(weights)})
        if "weights" in inspect.signature(self.model).parameters:
            return arguments | {"data": data, "weights": weights}
        most = max(len(data), _MOST_REPEATS)
        if not ((weights >= 0) & (weights == weights.round())).all() or weights.sum() > most:
            raise StatclfError(
                f"{self.model.__name__} has no weights, so sample_weight must say how often to repeat each row: "
                f"whole numbers from 0, which add up to {most:,} at most."
            )
        return arguments | {"data": data.take(np.repeat(np.arange(len(data)), weights.astype(int)))}

    def _fit(self, X: Any, response: Any, name: Any, arguments: dict[str, Any], sample_weight: Any) -> None:
        left, predictors = sides(self.formula)
        if left is not None:
            raise StatclfError('The response is y, so the formula has nothing before its ~. Write it as "~ x + z".')
        self.__dict__.pop("feature_names_in_", None)
        self._columns = X.columns if isinstance(X, pd.DataFrame) else None
        self._is_sparse = self.model in _FOR_SPARSE_X and scipy.sparse.issparse(X)
        if self._is_sparse:
            if predictors != Name("."):
                raise StatclfError('A sparse X is used whole, so the formula must be "~ .". Else give X.toarray().')
            arguments = self._weighted(X, arguments, sample_weight)
            self.fit_ = self.model(x=arguments.pop("data"), y=response, **arguments)
            self.n_features_in_ = X.shape[1]
            return
        used = names_in(predictors) | names_in_texts(*map(arguments.get, ("subset", "weights", "offset")))
        names = _names(X)
        data = _by_position(X) if names is None else as_data(X, "X", None if "." in used else used)
        check_lengths({"X": len(data), "y": len(response)})
        label = name if isinstance(name, str) and name.strip(".") else "y"
        while label in used or ("." in used and label in data.columns):
            label += "_"
        labelled = data.copy(deep=False)
        labelled[label] = response
        arguments = self._weighted(labelled, arguments, sample_weight)
        self.fit_ = self.model(formula=two_sided(Name(label), predictors), **arguments)
        self.n_features_in_ = data.shape[1] if names is None else len(names)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _model_fit(self) -> Any:
        """The fit that predicts. The user's own `model` may have returned a result of `tune`, which holds it."""
        return fit_of(self.fit_)

    def _estimate(self) -> Predicts:
        return level_of(one_model(self._model_fit()), Predicts, type(self).__name__)

    def _predicted(self, X: MatrixLike, primitive: Callable[[Any, ModelFrame], np.ndarray]) -> np.ndarray:
        """scikit-learn has no place for a missing prediction."""
        data = self._new_data(X)
        with one_blas_thread():
            rows = new_rows_of(self._model_fit(), data)
            values, labels = rows.padded(primitive(self._estimate(), rows))
        if (missing := np.isnan(values.reshape(len(values), -1)).any(axis=1)).any():
            raise StatclfError(
                f"Row {listing(labels[missing])} of X has no prediction, and no class or number can stand for that. "
                "Either it has a missing value (NaN) in a term of the formula: leave such rows out, or write "
                "impute(x) there. Or the fit has more columns than its rows determine: use fewer, or glmnet."
            )
        return values

    def _new_data(self, X: Any) -> Any:
        """Columns go by label where both these rows and the training rows have labels, and else by position."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None)
        if names is not None and _names(X) is not None:
            return X
        if self._columns is not None and _is_frame(X):
            X = matching_columns(as_data(X, "X"), self._columns, "X")
        if self.model in _FOR_SPARSE_X and scipy.sparse.issparse(X):
            data = X if self._is_sparse else _by_position(X.toarray())
        else:
            data = _by_position(X)
        if data.shape[1] != self.n_features_in_:
            raise StatclfError(
                f"X has {data.shape[1]} features, but {type(self).__name__} is expecting {self.n_features_in_} "
                "features as input."
            )
        return data if names is None else data.set_axis(names, axis=1)


@public_methods
class FormulaClassifier(ClassifierMixin, _FormulaEstimator):
    """A classifier that fits `model` to the terms of a one-sided `formula`, with the model's other `arguments`.

    `model` is `glm`, `lda`, `qda`, `naiveBayes`, `multinom`, `polr`, `knn_model`, `logistic_gd`, `perceptron`,
    `glmnet`, `cv_glmnet` or your own. A family is binomial by default, or multinomial for more classes. The columns of
    an array are called x0, x1… After `fit`, `fit_` is the model's own result.

    R: none; nearest is `caret::train`.

    >>> from statclf.sklearn import FormulaClassifier
    >>> iris = data("iris")
    >>> model = FormulaClassifier(lda, "~ Petal.Width + log(Petal.Length)").fit(iris, iris.Species)
    >>> model.predict(iris.iloc[[0, 149]]).tolist()
    ['setosa', 'virginica']
    """

    _other_kind = (lm, glm_nb)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.model not in _FOR_TWO_CLASSES
        return tags

    def fit(self, X: MatrixLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Fit the model, whose levels are in R's order. `classes_` has them in scikit-learn's."""
        check_same_order({"X": X, "y": y, "sample_weight": sample_weight})
        arguments = self._arguments()
        values = _target(y)
        check_classification_targets(values)
        classes, first = np.unique(values, return_index=True)
        if len(classes) < 2:
            raise StatclfError(f"A classifier needs two classes or more, but y has {len(classes)} class.")
        if len(classes) > 2 and self.model in _FOR_TWO_CLASSES:
            raise StatclfError(
                f"Only binary classification is supported. {self.model.__name__} tells two classes apart, but y has "
                f"{len(classes)}: {quoted(classes)}. For more, use multinom."
            )
        if self.model in (glm, glmnet, cv_glmnet):
            arguments.setdefault("family", "binomial" if len(classes) == 2 else "multinomial")
        is_factor = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        response = as_factor(y if is_factor else values, "y").remove_unused_categories()
        self._fit(X, response, getattr(y, "name", None), arguments, sample_weight)
        fitted = self._estimate().classes
        if fitted is None:
            raise StatclfError(f"{self.model.__name__} predicts numbers here. Use FormulaRegressor.")
        self.classes_ = classes
        # Each class's place among the fit's groups. One whose rows all had a gap or no weight has none, −1.
        self._places = pd.Index(fitted.groups).get_indexer(labels_of(response.categories[response.codes[first]]))
        return self

    def predict(self, X: MatrixLike) -> np.ndarray:
        """The most probable class of each row, in the type of `y`. A tie goes to the first of `classes_`."""
        values = self.predict_proba(X) if self._has_probabilities() else self._scores(X)
        return self.classes_[values.argmax(axis=1)]

    def _has_probabilities(self) -> bool:
        return has_level(self._model_fit(), GivesMeans) if "fit_" in vars(self) else self.model is not perceptron

    def _scores(self, X: MatrixLike) -> np.ndarray:
        scores = self._predicted(X, lambda estimate, rows: estimate.scores(rows))
        return np.where(self._places < 0, -np.inf, scores[:, self._places])

    def score(self, X: MatrixLike, y: VectorLike, sample_weight: VectorLike | None = None) -> float:
        """The share of rows whose class is predicted rightly."""
        check_same_order({"X": X, "y": y, "sample_weight": sample_weight})
        return super().score(X, _target(y), None if sample_weight is None else _unmasked(sample_weight))

    @available_if(_has_probabilities)
    @public_function
    def predict_proba(self, X: MatrixLike) -> np.ndarray:
        """Each class's probability, with columns in the order of `classes_`."""
        means = self._predicted(X, lambda estimate, rows: estimate.means(rows))
        return np.where(self._places < 0, 0.0, means[:, self._places])

    @available_if(lambda self: not self._has_probabilities())
    @public_function
    def decision_function(self, X: MatrixLike) -> np.ndarray:
        """The scores of a model with no probabilities. Of two classes, one that is positive for the second."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


@public_methods
class FormulaRegressor(RegressorMixin, _FormulaEstimator):
    """A regressor that fits `model` to the terms of a one-sided `formula`, with the model's other `arguments`.

    `model` is `lm`, `glm`, `glm_nb`, `knn_model`, `glmnet` or `cv_glmnet`. The columns of an array are called x0,
    x1… After `fit`, `fit_` is the model's own result.

    R: none; nearest is `caret::train`.

    >>> from statclf.sklearn import FormulaRegressor
    >>> Auto = data("Auto")
    >>> model = FormulaRegressor(lm, "~ poly(horsepower, 2)").fit(Auto, Auto.mpg)
    >>> round(model.score(Auto, Auto.mpg), 4)
    0.6876
    """

    _other_kind = (lda, qda, naiveBayes, multinom, polr, logistic_gd, perceptron)

    def fit(self, X: MatrixLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Fit the model to numbers."""
        check_same_order({"X": X, "y": y, "sample_weight": sample_weight})
        arguments = self._arguments()
        if isinstance(family := arguments.get("family"), str) and "multinomial".startswith(family or "?"):
            raise StatclfError("The multinomial family predicts classes. Use FormulaClassifier.")
        self._fit(X, as_numbers(_target(y), "y"), getattr(y, "name", None), arguments, sample_weight)
        return self

    def score(self, X: MatrixLike, y: VectorLike, sample_weight: VectorLike | None = None) -> float:
        """The R² of the predictions for these rows."""
        check_same_order({"X": X, "y": y, "sample_weight": sample_weight})
        return super().score(X, _target(y), None if sample_weight is None else _unmasked(sample_weight))

    def predict(self, X: MatrixLike) -> np.ndarray:
        """The mean of each row, on the scale of `y`."""
        means = self._predicted(X, lambda estimate, rows: estimate.means(rows))
        return means if means.ndim == 1 else means[:, -1]


def _argument_names(model: Callable[..., Any]) -> list[str]:
    return [name for name in inspect.signature(model).parameters if name not in _RESERVED]


def _check_names(model: Callable[..., Any], arguments: dict[str, Any]) -> None:
    known = _argument_names(model)
    if unknown := arguments.keys() - known:
        name = min(unknown)
        raise ArgumentError(
            f"Invalid parameter '{name}' for {model.__name__}.{suggestion(name, known)} It takes {', '.join(known)}."
        )


def _is_frame(X: Any) -> bool:
    # One of SciPy's sparse matrices is a dict.
    return hasattr(X, "columns") or (isinstance(X, dict) and not hasattr(X, "nnz"))


def _names(X: Any) -> list[str] | None:
    """As in scikit-learn, numbered columns have no names."""
    if not _is_frame(X) or (isinstance(X, pd.DataFrame) and not any(isinstance(name, str) for name in X.columns)):
        return None
    return column_names(X, "X")


def _by_position(X: Any) -> pd.DataFrame:
    if _is_frame(X):
        data = as_data(X, "X")
    else:
        # NumPy would make text of the numbers in a list of mixed rows.
        values = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        values = _unmasked(values) if np.ma.isMaskedArray(values) else values
        data = pd.DataFrame(check_array(values, dtype=None, ensure_all_finite=False, input_name="X")).infer_objects()
    return data.set_axis([f"x{place}" for place in range(data.shape[1])], axis=1)


def _unmasked(values: object) -> np.ndarray:
    """An array in which a masked value is missing. NumPy and scikit-learn would read the value behind the mask."""
    array = np.asarray(values)
    if not np.ma.is_masked(values):
        return array
    gap = np.nan if array.dtype.kind in "fiu" else np.array(None)
    return np.where(np.ma.getmaskarray(np.ma.asarray(values)), gap, array)


def _target(y: Any) -> np.ndarray:
    if y is None:
        raise StatclfError("fit requires y to be passed, but the target y is None.")
    # Given the Series, scikit-learn would make floats of nullable integers and booleans.
    values = _unmasked(y)
    if (missing := pd.isna(values)).any():
        raise StatclfError(f"y has a missing value (NaN) at position {missing.argmax()}. Leave such rows out.")
    return column_or_1d(values, warn=True)
