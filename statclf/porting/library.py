"""How R's functions map onto those of `statclf.r`. Their arguments come from the signatures, and the rest from here."""

import functools
import importlib
import inspect
import typing
from collections.abc import Callable
from dataclasses import replace

from statclf.porting.kinds import COUNT, FLAG, FRAME, LIST, MATRIX, NUMBER, NUMBERS, ROWS, TEXTS, Kind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ALIASES = {
    "coefficients": "coef",
    "resid": "residuals",
    "fitted.values": "fitted",
    "row.names": "rownames",
    "as.double": "as_numeric",
    "seq.int": "seq",
    "sample.int": "sample",
    "rep.int": "rep",
    "proportions": "prop_table",
    "is.element": "is_in",
    "ifelse": "if_else",
    "print": "printed",
    "graphics.off": "dev_off",
    "confint.default": "confint_default",
    **{f"{verb}.{model}": verb for verb in ("predict", "summary", "anova", "residuals") for model in ("lm", "glm")},
    **dict.fromkeys(("predict.glmnet", "predict.lda", "predict.qda"), "predict"),
    "coef.glmnet": "coef",
}
# statclf has these names, but R's functions of them, where it has any, do something else.
_NOT_R = _words(
    """accuracy at_least at_most augment bag_of_words boundary brier calibration column_of column_or
    cross_entropy cross_validate discriminants divide dollar echo element1 equal f1 filter_features
    gaussian_classes gaussian_mixture greater holds if_else index1 is_in knn_model less load_model
    logistic_gd logistic_loss matrix_product method_for minus negative not_ported perceptron plus power
    pr_curve precision printed pseudo_r2 quotient recall remainder replace1 replace_element1 row_selector
    rows rprint save_model select_features sigmoid simulate softmax times unequal values_of zero_one_loss
    as_columns as_sparse data_frame and or not"""
)
_PACKAGES = _words(
    """base stats utils graphics grDevices datasets ISLR ISLR2 MASS class boot leaps glmnet pls e1071 nnet
    splines car caret pROC caTools sandwich lmtest knitr broom marginaleffects"""
)

NEVER = _words("system system2 shell eval evalq parse source sys.source unlink file.remove")
# Without these a script would go on, and read or overwrite files that R leaves alone. Each has its reason for refusal.
REDIRECTING = {
    "setwd": "setwd changes the folder that files are read from and written to",
    **{name: f"{name} ends the script" for name in ("quit", "q", "knit_exit")},
}
HOUSEKEEPING = _words(
    """fix edit View help help.search example demo vignette install.packages update.packages remove.packages ls
    objects search sessionInfo getwd dir list.files gc identify locator history savehistory
    dev.new x11 X11 windows quartz citation packageVersion flush.console warnings traceback"""
)

# R's order of arguments, where a script may pass by position more than statclf takes in that order.
R_ORDER = {
    "pcr": "formula ncomp",
    "plsr": "formula ncomp",
    "rep": "x times length_out each",
    "pairs": "x labels",
    "prcomp": "x retx center scale",
    "naiveBayes": "x y laplace",
    "polr": "formula data weights",
    "poly": "x degree",
}
# For the form of a function whose first argument is a formula.
FORMULA_ORDER = {
    **dict.fromkeys(
        _words("lda qda plot points lines text boxplot pairs roc t_test wilcox_test cor_test prcomp"), "x data"
    ),
    "regsubsets": "x data weights nbest nvmax",
    "naiveBayes": "x data laplace",
    "aggregate": "x data FUN",
    "model_matrix": "object data",
    "terms": "x",
}
R_SPELLINGS = {"scale.": "scale", "rank.": "rank", "contrasts.arg": "contrasts", "formula.": "formula", "vcov.": "vcov"}

# R lets these functions swallow any argument. Each is listed with the arguments that R does use, and statclf lacks.
SWALLOWS = {
    "lda": "nu",
    "qda": "nu",
    "mean": "",
    "median": "",
    "model_matrix": "xlev",
    "regsubsets": "",
    "naiveBayes": "",
    "confint": "trace test",
    "glmnet": "exclude lower.limits upper.limits dfmax pmax type.logistic type.multinomial relax standardize.response",
    "predict.lm": "scale df na.action pred.var rankdeficient",
    "predict.glm": "na.action",
    "predict.lda": "method",
    "predict.qda": "method",
    "predict.naiveBayes": "threshold eps",
    "predict.glmnet": "gamma weights offset penalty.factor lower.limits upper.limits",
    "predict.cv_glmnet": "gamma weights offset penalty.factor lower.limits upper.limits",
    "predict.pcr": "comps type na.action",
    "predict.plsr": "comps type na.action",
}
READERS = _words("read_csv read_csv2 read_table")
# These change only how R goes about its work.
WITHOUT_EFFECT = _words("parallel ncpus trace.it quietly warn.conflicts verbose progress type.gaussian")

STARTS_PICTURE = _words(
    "plot hist boxplot barplot pairs curve contour image persp biplot validationplot matplot qqnorm"
)
ADDS_TO_PICTURE = _words("abline points lines text legend title segments grid rug matlines qqline mtext axis polygon")
INVISIBLE = (
    STARTS_PICTURE
    | ADDS_TO_PICTURE
    | _words("set_seed cat message warning stop stopifnot str_ printCoefmat printed par options png pdf dev_off")
)
# In R these also give a value, which a script may keep.
INVISIBLE_VALUES = _words("hist boxplot par options printed")
# Their results do not depend on the names of a vector, so a column may bring its row labels.
IGNORES_NAMES = (
    STARTS_PICTURE - {"barplot"}
    | ADDS_TO_PICTURE
    | _words(
        """mean sd var cov cor sum_ prod min_ max_ range_ median quantile IQR mad length table summary tapply
    aggregate levels nlevels factor as_factor cut contrasts as_numeric as_integer as_character unique any_
    all_ anyNA paste paste0 cat t_test wilcox_test cor_test chisq_test fisher_test sample_split
    weighted_mean is_numeric is_factor class_ order"""
    )
)
KEEPS_SHAPE = _words(
    """abs_ sign sqrt exp expm1 log log2 log10 log1p floor ceiling trunc round_ signif sin cos tan asin acos atan
    sinh cosh tanh gamma lgamma factorial"""
)
# Besides those called FUN.
FUNCTION_ARGUMENTS = {"boot": "statistic", "cv_glm": "cost", "do_call": "what", "curve": "expr"}
HAS_DATA_NAME = _words("t_test wilcox_test cor_test chisq_test fisher_test")

_VECTOR = Kind("vector")
_NUMERIC = Kind("vector", "number")
RESULTS: dict[str, Kind] = {
    **dict.fromkeys(_words("mean sd sum_ prod median IQR mad det weighted_mean deviance"), NUMBER),
    **dict.fromkeys(_words("nrow ncol length nlevels nobs"), COUNT),
    **dict.fromkeys(
        _words("rnorm runif rexp rpois rbinom numeric seq seq_len seq_along"), replace(NUMBERS, is_complete=True)
    ),
    **dict.fromkeys(
        _words("is_null is_numeric is_factor is_character is_logical is_list is_data_frame is_matrix"), FLAG
    ),
    **dict.fromkeys(_words("identical isTRUE anyNA inherits"), FLAG),
    **dict.fromkeys(_words("which which_min which_max order"), ROWS),
    **dict.fromkeys(
        _words("factor as_factor cut relevel gl knn knn_cv rep as_character paste paste0 sprintf"), _VECTOR
    ),
    **dict.fromkeys(
        _words("quantile range_ cumsum as_numeric as_integer colMeans colSums rowMeans rowSums match"), _NUMERIC
    ),
    **dict.fromkeys(_words("hatvalues rstudent rstandard cooks_distance rank dim"), _NUMERIC),
    **dict.fromkeys(_words("matrix as_matrix data_matrix t poly outer"), MATRIX),
    **dict.fromkeys(_words("model_matrix vcov confint"), replace(MATRIX, mode="number")),
    **dict.fromkeys(READERS | _words("as_data_frame merge expand_grid aggregate"), FRAME),
    **dict.fromkeys(_words("lapply list_ split strsplit"), LIST),
    **dict.fromkeys(_words("any_ all_"), Kind("scalar", "logical")),
    "levels": TEXTS,
    "table": Kind("table", "number"),
    "sample_split": Kind("array", "logical", is_complete=True),
}
MODELS = _words(
    "lm glm glm_nb polr multinom lda qda naiveBayes glmnet cv_glmnet regsubsets pcr plsr prcomp boot cv_glm"
)

GENERIC = _words("predict print summary plot coef fitted residuals format mean length")

_CLASSES = {"class": _VECTOR}
# The fields of results that are surely there, and are plain attributes.
FIELDS: dict[str, dict[str, Kind]] = {
    "summary.lm": dict.fromkeys(("r.squared", "adj.r.squared", "sigma"), NUMBER),
    "summary.regsubsets": dict.fromkeys(("rsq", "rss", "adjr2", "cp", "bic"), NUMBERS),
    "glm": dict.fromkeys(("deviance", "null.deviance", "aic"), NUMBER),
    "predict.lda": _CLASSES,
    "predict.qda": _CLASSES,
    "glmnet": {"lambda": NUMBERS},
    "cv_glmnet": {"lambda.min": NUMBER, "lambda.1se": NUMBER, "lambda": NUMBERS, "cvm": NUMBERS},
    "boot": {"t": replace(MATRIX, mode="number"), "t0": _NUMERIC},
    "cv_glm": {"delta": NUMBERS},
    "prcomp": {"sdev": NUMBERS},
}

_OPTIMUM = "statclf's {} reaches the optimum, where R's stops short of it, so late digits differ."
NOTES = {
    **dict.fromkeys(("glmnet", "cv_glmnet"), _OPTIMUM.format("glmnet")),
    **dict.fromkeys(
        ("predict.glmnet", "predict.cv_glmnet"), "For an s beyond the path, statclf fits there. R takes its end."
    ),
    "multinom": _OPTIMUM.format("multinom") + " It prints no progress.",
    "confint.glm": "statclf solves for a glm's confidence limits, where R interpolates, so late digits differ.",
    "prcomp": "The sign of a principal component is arbitrary, and may differ from R's.",
}


def python_name(function: str) -> str | None:
    """The name in `statclf.r` of one of R's functions."""
    package, _, name = function.replace(":::", "::").rpartition("::")
    if package and package not in _PACKAGES:
        return None
    if name in _ALIASES:
        return _ALIASES[name]
    spelt = name.replace(".", "_")
    found = next((each for each in (spelt, f"{spelt}_") if each in _public_functions()), None)
    return None if spelt in _NOT_R else found


@functools.cache
def _public_functions() -> dict[str, Callable[..., object]]:
    # `statclf.r` itself imports `port`, so it is read only once both are whole.
    r = importlib.import_module("statclf.r")
    return {name: each for name in r.__all__ if inspect.isfunction(each := getattr(r, name)) and name != "port"}


@functools.cache
def parameters_of(function: str) -> list[inspect.Parameter]:
    return list(inspect.signature(_public_functions()[function]).parameters.values())


@functools.cache
def parameters_of_method(verb: str, model: str) -> list[inspect.Parameter] | None:
    """Those of `predict` and its kin for the result of this function, if that is known."""
    if model not in MODELS:
        return None
    function = inspect.unwrap(_public_functions()[model])
    result = inspect.signature(function, eval_str=True).return_annotation
    method = getattr(typing.get_args(result)[0] if typing.get_args(result) else result, verb, None)
    if not inspect.isfunction(method):
        return None
    first, *others = inspect.signature(method).parameters.values()
    return [first.replace(name="object"), *others]
