"""Read and write a transcript of R's console, with its prompts and output."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from statclf.errors import StatclfError
from statclf.porting.made_statements import guarded
from statclf.porting.packages import split_name
from statclf.porting.syntax import assigned_names
from statclf.porting.unreadable import read_script
from statclf.rlang.script import parse_script
from statclf.rlang.tree import Assignment, Braces, Constant, Definition, Expression, Invocation, Name, Statement, parts

_PROMPT = re.compile(r"[ \t]*R?>(?=[ \xa0]|$|[\w.(#?])")
_CONTINUATION = re.compile(r"[ \t]*\+")
_FENCE = re.compile(r"[ \t]*(```|~~~)[`~]*[ \t]*+[\w{}.-]*\s*")
_BANNER = re.compile(r"R (version \d|Under development|is free software)")
# A name and a bracket with a blank between them may be prose, as in "Copyright (C) 2025 The R Foundation".
_PROGRAM = re.compile(r"[ \t]*([\w.$]+([ \t]*(<-|=)|\(|[ \t]+\(.*[),{]\s*$)|(if|for|while)[ \t]+\()")
# Slides, PDFs and web pages set these in the place of what was typed. Within quotes they may be meant, and stay.
_TYPESET = re.compile(r"""("[^"\n]*"|'[^'\n]*')|[“”‘’−–∼˜ˆ∗\xa0]""")
_AS_TYPED = dict(zip("“”‘’−–∼˜ˆ∗\xa0", "\"\"''--~~^* ", strict=True))
# R's errors start so. The summary of an analysis of variance has headings that do too, above its tables.
_ERROR = re.compile(r"^[ \t]*Error( in |:(?! Within$)(?!.*\n\s*Df ))", re.MULTILINE)
# What an error names: the call that failed, and an object or function that R did not find.
_BLAMED = re.compile(r"""Error in (?:[\w.]+::)?([\w.]+)|(?:object|function) ['‘"]([^'’"]+)""")
# R gives its warnings after all that a command prints, unless it is told to give each at once.
_WARNINGS = re.compile(
    r"^[ \t]*(?:(?:Warning messages?:|There were .* warnings \(use warnings)(?s:.*)|Warning(?: in |: ).*(?:\n  .*)*)",
    re.MULTILINE,
)
_MESSAGES = re.compile(
    r"^(?:Waiting for profiling to be done|Setting (?:levels|direction): |Loading required package: "
    r"|Save workspace image\?).*",
    re.MULTILINE,
)
_MOST_TRIES = 20  # signs > in one answer that are tried as prompts


@dataclass(frozen=True)
class _Command:
    start: int  # the place of its first line
    typed: list[str]  # without the prompts
    statements: tuple[Statement, ...] = ()  # none if it cannot be read
    printed: str = ""
    error: str = ""  # which follows what it printed


@dataclass(frozen=True)
class _Writing:
    """What some code may print by its own strings, which is then neither a prompt nor an error."""

    strings: frozenset[str] = frozenset()
    leaves_line_open: bool = False


def is_transcript(lines: list[str]) -> bool:
    """Whether there are prompts, and no program before the first, which taking it for output would silently lose."""
    lines = _plain(lines)
    first = next((place for place, line in enumerate(lines) if _PROMPT.match(line)), None)
    return first is not None and not any(map(_PROGRAM.match, lines[:first]))


def read_transcript(lines: list[str]) -> Braces:
    """Its commands, each on its own line. What R did not run, because of an error, becomes a comment."""
    lines = _plain(lines)
    has_notes = _has_notes(lines)
    texts = [line if has_notes and line.lstrip().startswith("#") else "" for line in lines]
    may_fail: set[int] = set()  # numbers of lines
    for command in _commands(lines):
        end = command.start + len(command.typed)
        texts[command.start : end] = command.typed
        if command.printed or command.error:
            texts[end] = ""
        if command.error:
            count, is_cut_short = _statements_begun(command)
            texts[command.start : end] = _commented_after(command, count)
            texts[end] = f"# {command.error.strip().splitlines()[0]}"
            may_fail.update(range(command.start + 1, end + 1) if is_cut_short else ())
    script = read_script("\n".join(texts))
    return replace(script, statements=tuple(guarded(each, False, each.line in may_fail) for each in script.statements))


def answers_of(lines: list[str]) -> dict[int, tuple[int, str]]:
    """For the number of each line that was typed, that of its prompt, and what R printed before any error."""
    return {
        command.start + 1 + offset: (command.start + 1, command.printed)
        for command in _commands(_plain(lines))
        for offset in range(len(command.typed))
    }


def without_messages(answer: str, messages: str) -> str:
    """What R printed, without its warnings, its usual messages, and the lines of these other `messages`."""
    known = {line.strip() for line in messages.splitlines()}
    lines = _MESSAGES.sub("", _WARNINGS.sub("", answer)).split("\n")
    return "\n".join(line for line in lines if line.strip() not in known)


def as_typed(command: str) -> str:
    return "".join(f"{'+' if at else '>'} {line}\n" for at, line in enumerate(command.split("\n")))


def _plain(lines: list[str]) -> list[str]:
    """As the console showed them: with plain blanks, and with empty lines for any Markdown around them."""
    if any(line.lstrip(" \t\xa0").startswith(">\xa0") for line in lines):
        lines = [line.replace("\xa0", " ") for line in lines]
    fenced = []
    is_inside = False
    for line in lines:
        is_fence = bool(_FENCE.fullmatch(line))
        is_inside ^= is_fence
        fenced.append(line if is_inside and not is_fence else "")
    # Where a command prints the fences, they hold no prompt, or else many prompts lie outside them.
    prompts = [sum(bool(_PROMPT.match(line)) for line in each) for each in (fenced, lines)]
    return fenced if prompts[0] and 2 * prompts[0] >= prompts[1] else lines


def _has_banner(lines: list[str]) -> bool:
    return any(map(_BANNER.match, lines[:10]))


def _has_notes(lines: list[str]) -> bool:
    """Whether a person has written among the commands, so that a line with # may be a comment."""
    return not (_has_banner(lines) or any(map(_PROMPT.match, lines[:1])))


def _commands(lines: list[str]) -> Iterator[_Command]:
    starts = [at for at, line in enumerate(lines) if _PROMPT.match(line)]
    if starts and lines[starts[0]].startswith("> "):
        # Where prompts are as R writes them, a level such as >50K in a table is none.
        starts = [at for at in starts if not re.match(r"[ \t]+>\S|>\d", lines[at])]
    ends = [*starts[1:], len(lines)]
    if starts and _has_banner(lines) and lines[starts[-1]].strip() == "> proc.time()":
        starts.pop()  # R CMD BATCH adds it.
    has_notes = _has_notes(lines)
    functions: dict[str, _Writing] = {}
    for start, end in zip(starts, ends, strict=False):
        first: str | None = lines[start]
        while first is not None:
            command = _typed_at(start, first, lines, end)
            writing = _writing_of(Braces(command.statements), functions)
            start += len(command.typed)
            shown, first = _up_to_prompt(lines, start, end, writing)
            start += len(shown) - 1
            # Notes that were added to a transcript stand above the next prompt.
            while has_notes and len(shown) > 1 and shown[-1].lstrip()[:1] in "#":
                shown.pop()
            yield _answered(command, "\n".join(shown), writing)


def _typed_at(start: int, first: str, lines: list[str], end: int) -> _Command:
    """The command whose `first` line has this place."""
    alone = _without_prompts([first])
    statements = _statements_of(alone)
    stop = start + 1
    # After a whole command it is the output that starts with a plus.
    if not statements or (stop < end and re.match(r"\s*\+\s*else\b", lines[stop])):
        stop = next((at for at in range(stop, end) if not _CONTINUATION.match(lines[at])), end)
    if stop == start + 1:
        return _Command(start, alone, statements)
    typed = _without_prompts([first, *lines[start + 1 : stop]])
    return _Command(start, typed, _statements_of(typed))


def _without_prompts(typed: list[str]) -> list[str]:
    """The first line keeps its columns. The others may lie within a string, which must not gain blanks."""
    first = _PROMPT.sub(lambda prompt: " " * len(prompt[0]), typed[0], count=1)
    others = [_CONTINUATION.sub("", line, count=1).removeprefix(" ") for line in typed[1:]]
    return [_TYPESET.sub(lambda found: found[1] or _AS_TYPED[found[0]], line) for line in (first, *others)]


def _statements_of(typed: list[str]) -> tuple[Statement, ...]:
    try:
        return parse_script("\n".join(typed)).statements
    except StatclfError:
        return ()


def _writing_of(code: Braces, functions: dict[str, _Writing]) -> _Writing:
    """With that of the transcript's `functions` which it names. Any that it defines is added to them."""
    strings: set[str] = set()
    is_open = False
    for part in parts(code):
        match part:
            case Constant(str() as text) if ">" in text or "Error" in text:
                strings.add(text)
            case Name(name) | Invocation(name) if name in functions:
                strings |= functions[name].strings
                is_open |= functions[name].leaves_line_open
            case Invocation("cat", arguments):
                last = next((each for key, each in reversed(arguments) if key is None), None)
                is_open |= not (isinstance(last, Constant) and str(last.value).endswith("\n"))
    writing = _Writing(frozenset(strings), is_open)
    for statement in code.statements:
        match statement.expression:
            case Assignment(Name(name), Definition()):
                functions[name] = writing
    return writing


def _up_to_prompt(lines: list[str], start: int, end: int, writing: _Writing) -> tuple[list[str], str | None]:
    """An answer; and if it does not end its last line, the prompt and the command that follow on that line."""
    places = range(start, end) if writing.leaves_line_open else ()
    signs = ((at, sign.start()) for at in places for sign in re.finditer(r"(?<=.)>(?= |$)", lines[at]))
    for _, (at, column) in zip(range(_MOST_TRIES), signs, strict=False):
        before = lines[at][:column]
        rest = lines[at][column:]
        is_its_own = any(f"{before[-1]}>" in text or text.strip() == ">" for text in writing.strings)
        if not is_its_own and (rest.strip() == ">" or _typed_at(at, rest, lines, end).statements):
            return [*lines[start:at], before], rest
    return lines[start:end], None


def _answered(command: _Command, answer: str, writing: _Writing) -> _Command:
    own = tuple(text.strip() for text in writing.strings if text.strip().startswith("Error"))
    for found in _ERROR.finditer(answer):
        if not answer.startswith(own, found.start() + found[0].index("E")):
            return replace(command, printed=answer[: found.start()].rstrip("\n"), error=answer[found.start() :])
    return replace(command, printed=answer.rstrip("\n"))


def _statements_begun(command: _Command) -> tuple[int, bool]:
    """How many of a failed command's statements had an effect, and whether the last of those is the one that failed."""
    if not command.statements:
        return 0, False
    blamed = {name for pair in _BLAMED.findall(command.error) for name in pair}
    named = (at for at, each in enumerate(command.statements) if _names(each.expression) & blamed)
    place = next(named, len(command.statements) - 1)
    failed = command.statements[place].expression
    # An assignment whose value fails assigns nothing.
    has_assigned = bool(assigned_names(failed.value if isinstance(failed, Assignment) else failed))
    is_cut_short = has_assigned or bool(command.printed.strip())
    return place + is_cut_short, is_cut_short


def _names(node: Expression) -> set[str]:
    """The variables and functions that it needs at once."""
    match node:
        case Assignment(_, Definition()):
            return set()
        case Assignment(Name(), value):
            return _names(value)
    called = {split_name(part.function)[1] for part in parts(node) if isinstance(part, Invocation)}
    return called | {part.name for part in parts(node) if isinstance(part, Name)}


def _commented_after(command: _Command, count: int) -> list[str]:
    """As many lines as were typed, in which only so many statements are code."""
    if count == 0:
        return [f"# {line.strip()}" for line in command.typed]
    kept = "; ".join(each.source for each in command.statements[:count])
    dropped = "; ".join(each.source for each in command.statements[count:]).replace("\n", "\n# ")
    lines = (f"{kept} # {dropped}" if dropped else kept).split("\n")
    return lines + [""] * (len(command.typed) - len(lines))
