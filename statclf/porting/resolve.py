"""The stage that finds what each name means, as R does: the script's own function, or the latest package's."""

from collections import Counter
from dataclasses import replace

from statclf.base.datasets import packages_of_data_sets
from statclf.porting.packages import SearchPath, known_packages, split_name
from statclf.porting.syntax import (
    COMMENT,
    PIPES,
    Call,
    FunctionName,
    Known,
    assigned_names,
    call,
    is_true,
    own_parts,
    rebuilt,
    target_name,
)
from statclf.rlang.records import BASE_MODULE, RFunction
from statclf.rlang.tree import (
    NULL,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    Invocation,
    Member,
    Name,
    Subscript,
    parts,
)

_LOADERS = ("library", "require", "p_load")


def resolve(script: Braces) -> Braces:
    """Each call of a package's function becomes a `Call`. A call of the script's own function stays as it is."""
    resolver = _Resolver(script)
    return Braces(tuple(replace(each, expression=resolver.statement(each.expression)) for each in script.statements))


def _defined_names(scope: Expression) -> set[str | None]:
    assignments = (part for part in own_parts(scope) if isinstance(part, Assignment))
    return {target_name(each.target) for each in assignments if isinstance(each.value, Definition)}


def _preferences(node: Expression) -> dict[str, str]:
    """The full name that each plain one is to mean from here on."""
    match node:
        case Assignment(Name(name), Name(full), False) if split_name(full)[0] and split_name(full)[1] == name:
            return {name: full}
        case Invocation(function, ((_, Constant(name)), (_, Constant(package)), *_)):
            return {str(name): f"{package}::{name}"} if split_name(function)[1] == "conflict_prefer" else {}
        case Invocation(function, arguments) if split_name(function)[1] == "conflicts_prefer":
            names = (each.function if isinstance(each, Invocation) else target_name(each) for _, each in arguments)
            return {split_name(full)[1]: full for full in names if full}
    return {}


class _Resolver:
    def __init__(self, script: Braces) -> None:
        self.path = SearchPath()
        self.own: set[str | None] = set()  # the functions that the script has defined so far
        self.in_scope = _defined_names(script)  # and those that it ever defines here or around here
        self.is_in_function = False
        self.preferred: dict[str, RFunction] = {}  # what a name means by the script's own choice, whatever is loaded
        self.assignments = Counter(assigned_names(script))
        texts = (part.value for part in parts(script) if isinstance(part, Constant))
        self.named_packages = [text for text in dict.fromkeys(texts) if text in known_packages()]
        self.last_path = SearchPath()
        for part in parts(script):
            if isinstance(part, Invocation):
                self.last_path = self._after(part, self.last_path)
        self.data_sets = packages_of_data_sets()

    def _after(self, node: Invocation, path: SearchPath) -> SearchPath:
        function = split_name(node.function)[1]
        given = [each for key, each in node.arguments if key in (None, "package")]
        if function == "detach" and given:
            match given[0]:
                case Constant(str() as name) | Chain(Name("package"), ((":", Name(name)),)):
                    return path.without(name.removeprefix("package:"))
        is_applied = function in ("lapply", "sapply") and any(target_name(each) in _LOADERS for each in given[1:2])
        if function not in _LOADERS and not is_applied:
            return path
        packages = [target_name(each) for each in (given if function == "p_load" else given[:1])]
        is_text = is_true(dict(node.arguments).get("character.only"))
        if is_applied or is_text and not all(isinstance(each, Constant) for each in given):
            packages = list(self.named_packages)  # The name is computed, most likely from these.
        for package in filter(None, packages):
            path = path.with_package(package)
        return path

    def _record(self, name: str) -> RFunction:
        """A function runs later than it is defined, so packages that are loaded after it count too."""
        if name in self.preferred:
            return self.preferred[name]
        now = self.path.function(name)
        later = self.last_path.function(name) if self.is_in_function else now
        return later if later.gap or not now.names else now

    def statement(self, node: Expression) -> Expression:
        """One that only settles which package a name means, as `select <- dplyr::select` does, stays as a comment."""
        chosen = {name: self._record(full) for name, full in _preferences(node).items()}
        is_variable = isinstance(node, Assignment) and any(
            self.assignments[name] > 1 or record.module == BASE_MODULE and not record.gap
            for name, record in chosen.items()
        )
        if not chosen or is_variable:
            return self.resolved(node)
        self.preferred |= chosen
        return call(COMMENT, NULL)

    def resolved(self, node: Expression) -> Expression:
        match node:
            case Name(written):
                package, name = split_name(written)
                record = self._record(written)
                if not record.names and name not in self.data_sets:
                    return node
                return Known(written, record if record.names else None, self.path.edition(name, package))
            case Assignment(target, Definition() as definition, is_outer):
                self.own.add(target_name(target))
                return Assignment(self._target(target), self._definition(definition, runs_later=True), is_outer)
            case Assignment(target, value, is_outer):
                value = self.resolved(value)
                return Assignment(self._target(target), value, is_outer)
            case Definition():
                return self._definition(node, runs_later=False)
            case Chain(first, (("%<>%", into), *rest)):
                return self.resolved(Assignment(first, Chain(replace(first), (("%>%", into), *rest))))
            case Chain(first, rest):
                called = (
                    (op, Invocation(each.name, ()) if op in PIPES and isinstance(each, Name) else each)
                    for op, each in rest
                )
                return rebuilt(Chain(first, tuple(called)), self.resolved)
            case Invocation(name, arguments) if name not in self.own and not isinstance(node, Call):
                if name in ("rm", "remove"):
                    self.own -= {target_name(each) for key, each in arguments if key is None}
                self.path = self._after(node, self.path)
                record = self._record(name)
                if record.name == "utils::data":
                    arguments = tuple((key, each if key else self._unquoted(each)) for key, each in arguments)
                return rebuilt(Call(name, arguments, record), self._maybe_function if record.calls else self.resolved)
        return rebuilt(node, self.resolved)

    def _unquoted(self, node: Expression) -> Expression:
        """`data("Boston")` is `data(Boston)`, whose edition depends on the packages that are loaded."""
        return Name(str(node.value)) if isinstance(node, Constant) and node.value in self.data_sets else node

    def _maybe_function(self, node: Expression) -> Expression:
        if isinstance(node, Constant) and isinstance(node.value, str):
            return FunctionName(node.value, record=self._record(node.value))
        return self.resolved(node)

    def _definition(self, node: Definition, *, runs_later: bool) -> Expression:
        outside = self.own, self.in_scope, self.is_in_function
        self.own = self.own | self.in_scope if runs_later else set(self.own)
        self.in_scope = self.in_scope | _defined_names(node.body)
        self.is_in_function |= runs_later
        resolved = rebuilt(node, self.resolved)
        self.own, self.in_scope, self.is_in_function = outside
        return resolved

    def _target(self, node: Expression) -> Expression:
        """In `names(x)[2] <- value`, R calls both `names` and `names<-`. The second becomes a last argument here."""
        match node:
            case Constant(str() as name):
                return Name(name)
            case Subscript(inner) | Member(inner):
                return rebuilt(node, lambda each: self._target(each) if each is inner else self.resolved(each))
            case Invocation(name, ((key, inner), *others)):
                getter = self.resolved(Invocation(name, tuple(others)))
                setter = self.resolved(Invocation(f"{name}<-", ()))
                assert isinstance(getter, Invocation)
                return replace(getter, arguments=((key, self._target(inner)), *getter.arguments, ("<-", setter)))
        return self.resolved(node)
