"""The stage that spells out R's shorthand, so that later ones meet fewer forms.

A pipe becomes calls, `switch` becomes branches, and every assignment gets a plain name as its target. What becomes of
each statement's value is made plain too: it is printed, returned or assigned, inside whichever branch gives it.
"""

import sys
from dataclasses import replace
from typing import TypeAlias

from statclf.porting.argument_texts import with_argument_texts
from statclf.porting.blocks import TRY, as_inner_block, as_statements, needs_function
from statclf.porting.housekeeping import is_housekeeping
from statclf.porting.pipes import DOT, piped
from statclf.porting.shorthand import spelt_out
from statclf.porting.syntax import (
    CASE,
    COMMENT,
    ECHO,
    PIPES,
    Call,
    Unportable,
    as_block,
    assigned_names,
    bare,
    call,
    is_formula,
    is_repeatable,
    may_draw,
    rebuilt,
    refused,
    target_name,
)
from statclf.rlang.records import RECORDS, RFunction, r_gap
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Arguments,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Jump,
    Member,
    Name,
    Parenthesised,
    Subscript,
    While,
    parts,
)

# A value is passed to `echo` or `return`, stored by an assignment, or else dropped.
Fate: TypeAlias = RFunction | Assignment | None

r_gap("base::return", reason="must be a statement in a function, with one value")
r_gap("base::switch", reason="needs something to choose by")
_RETURN = RECORDS["base::return"]
# Each becomes a call around the last, and Python reads no more than 200 brackets deep.
_MOST_OPERATORS = 100
_MACHINE = {
    "double.eps": Constant(sys.float_info.epsilon),
    "double.xmin": Constant(sys.float_info.min),
    "double.xmax": Constant(sys.float_info.max),
    "integer.max": Constant(2.0**31 - 1, "2147483647L"),
}


def simplify(script: Braces) -> Braces:
    script = with_argument_texts(script)
    return Braces(tuple(replace(each, expression=_statement(each.expression, ECHO)) for each in script.statements))


def _statement(node: Expression, fate: Fate) -> Expression:
    try:
        return _with_fate(_unfolded(node), fate)
    except Unportable as error:
        return _given(refused(str(error), node), fate)


def _with_fate(node: Expression, fate: Fate) -> Expression:
    if not isinstance(fate, Assignment) and is_housekeeping(node):
        return _followed(call(COMMENT, node), NULL, fate)
    match node:
        case Call() if node.record is COMMENT:
            return node
        case Braces():
            return _block(node, fate)
        case If(condition, then, otherwise) if not (isinstance(fate, Assignment) and _is_expression(node)):
            if otherwise is None and fate not in (None, ECHO):
                otherwise = Braces(())
            return If(_expression(condition), _block(then, fate), otherwise and _block(otherwise, fate))
        case For(variable, values, body):
            return _followed(For(variable, _expression(values), _block(body, None)), NULL, fate)
        case While(condition, body):
            return _followed(While(_expression(condition), _block(body, None)), NULL, fate)
        case Assignment(target, value):
            is_at_hand = (
                isinstance(value, Constant | Name)
                and not isinstance(target, Name)
                and target_name(value) != target_name(target)
            )
            return _followed(_assignment(node), value if is_at_hand else _read(target), fate)
        case Parenthesised(Assignment(target) as assignment):
            return as_block(_assignment(assignment), _given(_read(target), fate))
        case Call("base::return", arguments) if len(arguments) < 2:
            return _statement(arguments[0][1] if arguments else NULL, _RETURN)
        case Jump():
            return node
        case Call(_, blocks) if node.record is TRY:
            ported = ((key, _block(as_block(each), None if key == "finally" else fate)) for key, each in blocks)
            return replace(node, arguments=tuple(ported))
    return _given(_expression(node), fate)


def _given(value: Expression, fate: Fate) -> Expression:
    if isinstance(fate, Assignment):
        return _stored(fate, value)
    match value:
        case Call("base::noquote", ((_, text),)) if fate is ECHO:
            return call("base::print", text, quote=Constant(False))
    return value if fate is None else call(fate, value)


def _followed(statement: Expression, value: Expression, fate: Fate) -> Expression:
    """A statement whose value R does not print."""
    return statement if fate in (None, ECHO) else as_block(statement, _given(call("base::invisible", value), fate))


def _block(block: Braces, fate: Fate) -> Braces:
    if not block.statements:
        return replace(as_block(_followed(block, NULL, fate)), below=block.below)
    fates = [None] * (len(block.statements) - 1) + [fate]
    pairs = zip(block.statements, fates, strict=True)
    return Braces(tuple(replace(each, expression=_statement(each.expression, its)) for each, its in pairs), block.below)


def _is_expression(node: If) -> bool:
    """Whether each branch is one expression with no comments, so that Python's conditional can say it."""
    for branch in (node.then, node.otherwise):
        if branch is None or len(branch.statements) != 1 or branch.below:
            return False
        only = branch.statements[0]
        if any(only.above) or only.beside or isinstance(only.expression, If | Assignment | Braces | For | While | Jump):
            return False
        if needs_function(as_statements(only.expression)):
            return False
        if isinstance(only.expression, Call) and only.expression.record is _RETURN:
            return False
    return True


def _with_whole_subscripts(node: Call) -> Call:
    """An empty argument means nothing elsewhere, but in `lapply(matrices, "[", , 2)` it chooses all, as TRUE does."""
    spelt = [target_name(each) for _, each in node.arguments if isinstance(each, Name | Constant)]
    if not (node.record.calls and "[" in spelt and any(each == EMPTY for _, each in node.arguments)):
        return node
    arguments = tuple((name, Constant(True) if each == EMPTY else each) for name, each in node.arguments)
    return replace(node, arguments=arguments)


def _expression(node: Expression) -> Expression:
    node = _unfolded(node)
    node = as_inner_block(node) if needs_function(node) else node
    node = spelt_out(_with_whole_subscripts(node)) if isinstance(node, Call) else node
    match node:
        case Definition(parameters, body):
            defaults = tuple((name, _expression(default)) for name, default in parameters)
            return Definition(defaults, _block(body, _RETURN))
        case Member(Name(".Machine"), name) if name in _MACHINE:
            return _MACHINE[name]
        case Member(Call("base::attributes", ((_, x),)), name):
            return call("base::attr", _expression(x), Constant(name))
        # The frame of an rpart tree has the matrix yval2, which is several columns here. Only `$` joins them.
        case Subscript(frame, ((None, Constant("yval2")),), True):
            node = Member(frame, "yval2")
        case Subscript(Member(_, "frame") as frame, (rows, (None, Constant("yval2"))), False):
            node = Member(Subscript(frame, (rows, (None, EMPTY)), False), "yval2")
        case Call("base::replicate" | "base::with", arguments) if len(arguments) > 1:
            return rebuilt(_with_function(node), _expression)
        case Call("base::sample", ((None | "x" as key, population), *others)):
            match bare(population):
                # `sample(1:n)` draws as `sample(n)` does, which gives row numbers.
                case Chain(Constant(1.0), ((":", count),)) | Call("base::seq_len", ((None, count),)):
                    node = replace(node, arguments=((key, count), *others))
    return node if is_formula(node) else rebuilt(node, _expression)


def as_function(body: Expression, *parameters: str) -> Definition:
    return Definition(tuple((name, EMPTY) for name in parameters), _block(as_block(body), _RETURN))


def _with_function(node: Call) -> Call:
    """The argument `expr`, which R computes later or several times, as a function of no arguments."""
    keys = [key for key, _ in node.arguments]
    unnamed = [place for place, key in enumerate(keys) if key is None]
    is_first_named = any(key in ("n", "data") for key in keys)
    places = [keys.index("expr")] if "expr" in keys else unnamed[not is_first_named :][:1]
    arguments = list(node.arguments)
    for place in places:
        key, body = arguments[place]
        has_statements = any(isinstance(as_statements(part), Assignment | Braces | For | While) for part in parts(body))
        if node.meaning == "base::replicate" or has_statements:
            arguments[place] = key, Definition((), as_block(body))
    return replace(node, arguments=tuple(arguments))


def _unfolded(node: Expression) -> Expression:
    """A chain of operators as one within another, each with two operands; and `switch` as branches."""
    if isinstance(node, Chain) and not is_formula(node):
        if len(node.rest) > _MOST_OPERATORS:
            raise Unportable(f"it has more than {_MOST_OPERATORS} operators in a row")
        left = node.first
        for operator, right in node.rest:
            left = piped(left, operator, right) if operator in (*PIPES, "%$%") else Chain(left, ((operator, right),))
        # A pipeline that starts with the dot is a function.
        is_function = node.first == DOT and node.rest[0][0] == "%>%"
        node = Definition(((DOT.name, EMPTY),), as_block(left)) if is_function else left
    node = as_statements(node)
    match node:
        case Call("base::ifelse", ((None, test), (None, yes), (None, no))) if assigned_names(yes) or assigned_names(no):
            # Only the branch that is taken may assign. The parentheses keep its value visible.
            return If(test, as_block(Parenthesised(yes)), as_block(Parenthesised(no)))
    return (
        _branches(node.arguments)
        if isinstance(node, Call) and node.meaning == "base::switch" and node.arguments
        else node
    )


def _branches(arguments: Arguments) -> Expression:
    """Of `switch`."""
    (_, first), *cases = arguments
    chosen = first if is_repeatable(first) else Name("*choice*")
    is_by_name = any(name for name, _ in cases)
    result = cases.pop()[1] if is_by_name and cases[-1][0] is None else call("base::invisible", NULL)
    value = result
    for place, (name, each) in reversed(list(enumerate(cases, 1))):
        value = value if each == EMPTY else each  # An empty case falls through to the next.
        tested = Parenthesised(Assignment(chosen, first)) if place == 1 and chosen is not first else chosen
        test = call(CASE, tested, Constant(name or "" if is_by_name else float(place)), Constant(float(place)))
        result = If(test, as_block(value), as_block(result))
    return result


def _assignment(node: Assignment) -> Expression:
    if target_name(node.target) in (None, "..."):
        raise Unportable("this cannot be assigned to")
    return _statement(bare(node.value), node)


def _stored(assignment: Assignment, value: Expression) -> Expression:
    """`names(x)[2] <- value` as R defines it: x <- `names<-`(x, value = `[<-`(names(x), 2, value = value))."""
    target = assignment.target
    first = []
    if not isinstance(target, Name) and may_draw(_read(target)) and may_draw(value):
        # R computes the value before the subscripts.
        first.append(Assignment(Name("*value*"), value))
        value = Name("*value*")
    while not isinstance(target, Name):
        match target:
            case Member(inner, name):
                value = replace(call("base::$<-", _read(inner), Constant(name), value=value), function="$<-")
            case Subscript(inner, arguments, is_double):
                subscripts = (_expression(each) for key, each in arguments if key != "drop")
                value = call("base::[[<-" if is_double else "base::[<-", _read(inner), *subscripts, value=value)
            case Invocation(_, ((_, inner), *others, ("<-", Invocation() as setter))):
                given = ((None, _read(inner)), *((key, _expression(each)) for key, each in others))
                value = replace(setter, arguments=(*given, (None if isinstance(setter, Call) else "value", value)))
            case _:
                return refused("this cannot be assigned to", assignment)
        target = inner
    stored = Assignment(target, value, assignment.is_outer)
    return as_block(*first, stored) if first else stored


def _read(target: Expression) -> Expression:
    """The expression that reads what an assignment would change."""
    match target:
        case Invocation(_, ((key, inner), *others, ("<-", _))):
            return replace(target, arguments=((key, _read(inner)), *others))
        case Member(inner) | Subscript(inner):
            return rebuilt(target, lambda each: _read(each) if each is inner else _expression(each))
    return target
