"""Read and write a transcript of R's console, with its prompts and output."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from statclf.errors import StatclfError
from statclf.rlang.script import parse_script

_PROMPT = re.compile(r"[ \t]*R?>(?= |$|[\w.(#?])")
_CONTINUATION = re.compile(r"[ \t]*\+")
# Slides and PDFs set these in the place of what was typed. Within quotes they may be meant, and stay.
_TYPESET = re.compile(r"""("[^"\n]*"|'[^'\n]*')|[“”‘’−–∼˜ˆ∗]""")
_AS_TYPED = dict(zip("“”‘’−–∼˜ˆ∗", "\"\"''--~~^*", strict=True))
# R's errors start so. The summary of an analysis of variance has a heading that does too.
_ERROR = re.compile(r"\s*Error( in |:(?! Within$))")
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


class _Command(NamedTuple):
    """The places of its lines: those that were typed, and then R's answer."""

    typed: range
    answer: range


def is_transcript(lines: list[str]) -> bool:
    """Whether there are prompts, and no program before the first, which taking it for output would silently lose."""
    first = next((i for i, line in enumerate(lines) if _PROMPT.match(line)), None)
    if first is None:
        return False
    before = "\n".join(lines[:first])
    return not re.search(r"(?m)^[ \t]*[\w.$]+[ \t]*(<-|=|\()", re.sub(r"(?m)^Type '.*", "", before))


def commands_of(lines: list[str]) -> str:
    """A transcript with its prompts and output blanked, so that each command keeps its line.

    A command to which R answered with an error did nothing, and becomes a comment.
    """
    has_notes = not any(map(_PROMPT.match, lines[:1]))
    texts = [line if has_notes and line.lstrip().startswith("#") else "" for line in lines]
    for typed, answer in _commands(lines):
        texts[typed.start : typed.stop] = _without_prompts(lines[typed.start : typed.stop])
        if answer and _ERROR.match(lines[answer.start]):
            texts[typed.start : typed.stop] = [f"# {texts[at].strip()}" for at in typed]
            texts[answer.start] = f"# {lines[answer.start].strip()}"
        elif answer:
            texts[answer.start] = ""
    return "\n".join(texts)


def answers_of(lines: list[str]) -> dict[int, tuple[int, str]]:
    """For the number of each line that was typed, that of its prompt, and what R answered unless it failed."""
    answers: dict[int, tuple[int, str]] = {}
    has_notes = not any(map(_PROMPT.match, lines[:1]))
    for typed, answer in _commands(lines):
        shown = lines[answer.start : answer.stop]
        if not (shown and _ERROR.match(shown[0])):
            # Notes that were added to a transcript stand above the next prompt.
            while has_notes and len(shown) > 1 and shown[-1].lstrip()[:1] in "#":
                shown.pop()
            entry = typed.start + 1, "\n".join(shown).rstrip("\n")
            answers |= {at + 1: entry for at in typed}
    return answers


def without_messages(answer: str, messages: str) -> str:
    """What R printed, without its warnings, its usual messages, and the lines of these other `messages`."""
    known = {line.strip() for line in messages.splitlines()}
    lines = _MESSAGES.sub("", _WARNINGS.sub("", answer)).split("\n")
    return "\n".join(line for line in lines if line.strip() not in known)


def as_typed(command: str) -> str:
    return "".join(f"{'+' if at else '>'} {line}\n" for at, line in enumerate(command.split("\n")))


def _commands(lines: list[str]) -> Iterator[_Command]:
    starts = [at for at, line in enumerate(lines) if _PROMPT.match(line)]
    if starts and lines[starts[0]].startswith("> "):
        # Where prompts are as R writes them, a level such as >50K in a table is none.
        starts = [at for at in starts if not re.match(r"[ \t]+>\S|>\d", lines[at])]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        stop = next((at for at in range(start + 1, end) if not _CONTINUATION.match(lines[at])), end)
        goes_on = stop == start + 1 or re.match(r"\s*\+\s*else\b", lines[start + 1])
        if not goes_on and _is_complete(_without_prompts([lines[start]])[0]):
            stop = start + 1  # It is the output that starts with a plus.
        yield _Command(range(start, stop), range(stop, end))


def _without_prompts(typed: list[str]) -> list[str]:
    """The first line keeps its columns. The others may lie within a string, which must not gain blanks."""
    first = _PROMPT.sub(lambda prompt: " " * len(prompt[0]), typed[0], count=1)
    others = [_CONTINUATION.sub("", line, count=1).removeprefix(" ") for line in typed[1:]]
    return [_TYPESET.sub(lambda found: found[1] or _AS_TYPED[found[0]], line) for line in (first, *others)]


def _is_complete(command: str) -> bool:
    try:
        return bool(parse_script(command).statements)
    except StatclfError:
        return False
