"""A wrong or missing argument to anything public is one kind of error, which lists what the function takes."""

import importlib
import importlib.util
import inspect
import pickle

import pytest

from statclf import (
    RowNumbers,
    StatclfError,
    anova,
    auc,
    augment,
    bag_of_words,
    binomial,
    boot,
    cv_glmnet,
    data,
    filter_features,
    glm,
    glmnet,
    head,
    lda,
    lm,
    multinom,
    naiveBayes,
    options,
    plot,
    predict,
    qda,
    read_csv2,
    regsubsets,
    roc,
    summary,
    table,
    terms,
    tidy,
    tidyverse,
    update,
)

MODULES = [importlib.import_module(name) for name in ("statclf", "statclf.r") if importlib.util.find_spec(name)]
PUBLIC = {name: getattr(module, name) for module in MODULES for name in module.__all__}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)} | {"RowNumbers": RowNumbers}
FUNCTIONS |= {f"tidyverse.{name}": getattr(tidyverse, name) for name in tidyverse.__all__}
mt = data("mtcars")


def refusal(function, *args, **kwargs):
    with pytest.raises(StatclfError) as caught:
        function(*args, **kwargs)
    assert isinstance(caught.value, TypeError)
    assert isinstance(caught.value, ValueError)
    return str(caught.value)


def check_wrong_calls(function):
    parameters = inspect.signature(function).parameters.values()
    kinds = {each.kind for each in parameters}
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    messages = []
    if inspect.Parameter.VAR_KEYWORD not in kinds:
        messages.append(refusal(function, no_such_name=1))
        assert "no_such_name" in messages[0]
    if inspect.Parameter.VAR_POSITIONAL not in kinds:
        messages.append(refusal(function, *[None] * (len(named) + 1)))
    if any(each.default is each.empty for each in named):
        messages.append(refusal(function))
    for message in messages:
        assert all(each.name in message.partition("It takes ")[2] for each in named)


def test_every_public_function_checks_its_arguments_and_pickles():
    for name, function in FUNCTIONS.items():
        print(name)  # A failure's captured output ends with the function at fault.
        check_wrong_calls(function)
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    "make",
    [
        lambda: lm("mpg ~ wt", mt),
        lambda: summary(glm("am ~ wt", binomial, mt)),
        lambda: multinom("gear ~ wt", mt),
        lambda: lda("am ~ wt", mt),
        lambda: naiveBayes("am ~ wt", mt),
        lambda: regsubsets("mpg ~ wt + hp", mt),
        lambda: anova(lm("mpg ~ wt", mt)),
        lambda: table(mt.am, mt.vs),
        lambda: bag_of_words(["a cat", "a dog"]),
        lambda: terms("y ~ x"),
        lambda: binomial(),
    ],
)
def test_every_public_method_checks_its_arguments(make):
    result = make()
    for name in dir(type(result)):
        member = getattr(type(result), name)
        if not name.startswith("_") and inspect.isfunction(member) and member.__module__.startswith("statclf"):
            check_wrong_calls(getattr(result, name))


@pytest.mark.parametrize(
    ("call", "listed"),
    [
        (lambda fit: predict(fit, new_data=mt), "newdata"),
        (lambda fit: summary(mt, digit=2), "It takes"),
        (lambda fit: update(fit, wieghts="hp"), "weights"),
        (lambda fit: tidy(fit, confint=True), "conf_int"),
        (lambda fit: augment(fit, se=True), "se_fit"),
        (lambda fit: plot(fit, wich=1), "which"),
        (lambda fit: auc(mt.am, mt.wt, level=[0, 1]), "levels"),
        (lambda fit: boot(mt, lambda d, i: 1, 5, stratum=mt.am), "strata"),
        (lambda fit: read_csv2("a.csv", heading=True), "header"),
        (lambda fit: options(digit=3), "digits"),
    ],
)
def test_names_that_are_passed_on_are_checked_too(call, listed):
    assert listed in refusal(call, lm("mpg ~ wt", mt))


@pytest.mark.parametrize(
    "function",
    [lda, qda, naiveBayes, glmnet, cv_glmnet, regsubsets, filter_features, roc, auc],
    ids=lambda f: f.__name__,
)
def test_a_function_of_several_forms_needs_one(function):
    assert "It takes" in refusal(function)


def test_a_type_error_of_the_users_own_code_stays_as_it_is():
    with pytest.raises(TypeError, match="has no len") as caught:
        boot(mt, lambda d, i: len(1), 2)
    assert not isinstance(caught.value, StatclfError)


def test_help_and_the_callers_names_survive():
    cars = mt
    assert list(inspect.signature(head).parameters)[:2] == ["x", "n"]
    assert "R: `boot::boot`" in boot.__doc__
    assert "data = cars" in repr(boot(cars, lambda d, i: 1, 2))
