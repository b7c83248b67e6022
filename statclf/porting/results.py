"""What is known of the result of one of statclf's functions, given what is known of its arguments."""

from collections.abc import Mapping
from dataclasses import replace

from statclf.porting import library
from statclf.porting.kinds import NO_VALUE, NUMBER, ROWS, UNKNOWN, Kind, constant_kind
from statclf.porting.subscripts import with_other_rows

_SIZED_BY = {
    **dict.fromkeys(("rnorm", "runif", "rexp", "rpois", "rbinom"), "n"),
    "numeric": "length",
    "seq_len": "length_out",
}


def element_kind(values: Kind) -> Kind:
    """Of each value that a loop or `sapply` takes from a vector."""
    if values.is_vector and values.mode in ("number", "logical", "text"):
        return Kind("scalar", values.mode, values.is_complete, is_positive=values.is_positive)
    return UNKNOWN


def result_kind(function: str, given: Mapping[str, Kind]) -> Kind:
    first = next((given[name] for name in ("x", "object") if name in given), next(iter(given.values()), UNKNOWN))
    kind = library.RESULTS.get(function, UNKNOWN)
    if function in library.INVISIBLE - library.INVISIBLE_VALUES:
        return NO_VALUE
    if function in library.MODELS:
        return Kind("result", r_class=function)
    if function in library.KEEPS_SHAPE:
        return (
            _of_each_value(function, first)
            if all(each is first or each.shape == "scalar" for each in given.values())
            else UNKNOWN
        )
    match function:
        case "knn" | "knn_cv" if "prob" in given and given["prob"].value is not False:
            return Kind("result", r_class="vote")
        case "update":
            return Kind("result", r_class=first.r_class)
        case "summary" if first.shape == "result":
            return Kind("result", r_class=f"summary.{first.r_class}")
        case "predict" | "coef":
            return _of_method(function, first.r_class, given)
    if function == "nrow" and first.shape == "frame" or function == "length" and first.is_vector:
        return replace(
            kind,
            value=first.size,
            is_positive=first.is_positive and first.shape == "frame" or isinstance(first.size, int) and first.size > 0,
        )
    if function == "ncol" and first.columns:
        return constant_kind(len(first.columns))
    if function in _SIZED_BY and (count := given.get(_SIZED_BY[function], UNKNOWN)).shape == "scalar":
        return replace(kind, size=count.value)
    if function == "seq":
        return replace(kind, size=given.get("length_out", UNKNOWN).value)
    if function == "rep" and first.shape == "scalar" and first.mode in ("number", "logical", "text"):
        size = given["times"].value if given.keys() == {"x", "times"} else None
        return Kind(
            "array" if first.is_complete or first.mode == "number" else "vector", first.mode, first.is_complete, size
        )
    if function == "rep" and first.shape == "array" and first.is_complete:
        return replace(first, size=given.get("length_out", UNKNOWN).value)
    if function == "sum_":
        return replace(kind, is_tally=first.mode == "logical" or first.is_tally)
    if function in ("mean", "median", "min_", "max_") and first.mode in ("number", "logical"):
        return replace(NUMBER, is_complete=len(given) == 1 and first.is_complete and first.shape == "column")
    if function in ("var", "cov", "cor") and all(each.is_vector for each in given.values()):
        return NUMBER
    if function == "sample":
        return _of_sample(first, given.get("size"))
    if function == "na_omit" and first.shape == "frame":
        columns = first.columns and {name: replace(each, is_complete=True) for name, each in first.columns.items()}
        return replace(with_other_rows(first, may_have_gaps=False), columns=columns)
    if function in ("head", "tail", "unique") and first.shape == "frame":
        return with_other_rows(first, may_have_gaps=False)
    if function in ("sort", "rev", "unique", "head", "tail", "unname") and first.is_vector:
        return Kind("vector", first.mode)
    if function in ("if_else", "is_na") and first.is_vector:
        modes = {each.mode for each in given.values() if each is not first}
        return Kind(
            "vector",
            "logical" if function == "is_na" else modes.pop() if len(modes) == 1 and modes != {"factor"} else "any",
        )
    if function in ("paste", "paste0", "sprintf") and all(each.shape == "scalar" for each in given.values()):
        return Kind("scalar", "text", is_complete=True)
    if function in ("names", "colnames", "rownames") and first.shape == "frame":
        return Kind("array", "text", is_complete=True)
    return kind


def _of_each_value(function: str, x: Kind) -> Kind:
    shape = x.shape if x.is_plain_vector or x.shape == "matrix" else "vector" if x.is_vector else "any"
    is_defined = function in ("abs_", "round_", "floor", "ceiling", "trunc", "exp", "sign") or (
        function == "sqrt" and x.is_positive
    )
    return Kind(
        shape,
        "number",
        x.is_complete and is_defined,
        x.size,
        is_positive=x.is_positive and function == "sqrt",
        is_tally=x.is_tally,
    )


def _of_method(verb: str, model: str, given: Mapping[str, Kind]) -> Kind:
    if model in ("glmnet", "cv_glmnet"):
        wanted = given.get("type", UNKNOWN).value
        are_coefficients = verb == "coef" or (
            isinstance(wanted, str) and len(wanted) > 1 and "coefficients".startswith(wanted)
        )
        return Kind(mode="number", r_class="sparse") if are_coefficients else UNKNOWN
    if verb == "predict" and model in ("lda", "qda"):
        return Kind("result", r_class=f"predict.{model}")
    is_vector = (
        model in ("lm", "glm")
        and given.keys() <= {"object", "newdata", "type"}
        and given.get("type", UNKNOWN).value != "terms"
    )
    return Kind("vector", "number") if is_vector else UNKNOWN


def _of_sample(x: Kind, size: Kind | None) -> Kind:
    if (x.shape, x.mode) == ("scalar", "number"):
        return replace(ROWS, size=(size or x).value)
    if x.shape in ("rows", "array"):
        return replace(x, size=x.size if size is None else size.value)
    return Kind("vector", x.mode)
