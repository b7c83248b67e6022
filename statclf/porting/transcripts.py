"""Read a transcript of R's console, with its prompts and output."""

import re

_PROMPT = re.compile(r"[ \t]*R?>(?= |$|[\w.(#?])")
_CONTINUATION = re.compile(r"[ \t]*\+")
# Slides and PDFs set these in the place of what was typed. Within quotes they may be meant, and stay.
_TYPESET = re.compile(r"""("[^"\n]*"|'[^'\n]*')|[“”‘’−–∼˜ˆ∗]""")
_AS_TYPED = dict(zip("“”‘’−–∼˜ˆ∗", "\"\"''--~~^*", strict=True))


def is_transcript(lines: list[str]) -> bool:
    """Whether there are prompts, and no program before the first, which taking it for output would silently lose."""
    first = next((i for i, line in enumerate(lines) if _PROMPT.match(line)), None)
    if first is None:
        return False
    before = "\n".join(lines[:first])
    return not re.search(r"(?m)^[ \t]*[\w.$]+[ \t]*(<-|=|\()", re.sub(r"(?m)^Type '.*", "", before))


def commands_of(lines: list[str]) -> str:
    """A transcript with its prompts and output blanked, so that each command keeps its line and column.

    A command to which R answered with an error did nothing, and becomes a comment.
    """
    commands = [""] * len(lines)
    start = None  # of the command that is being typed
    for i, line in enumerate(lines):
        prompt = _PROMPT.match(line)
        if prompt:
            start = i
        elif start is not None:
            prompt = _CONTINUATION.match(line)
        if prompt:
            typed = _TYPESET.sub(lambda found: found[1] or _AS_TYPED[found[0]], line[prompt.end() :])
            commands[i] = typed.rjust(len(line))
            continue
        if start is not None and re.match(r"\s*Error( in |:)", line):
            commands[start:i] = [f"# {command.strip()}" for command in commands[start:i]]
            commands[i] = f"# {line.strip()}"
        elif line.lstrip().startswith("#") and not any(map(_PROMPT.match, lines[:1])) and start is None:
            commands[i] = line
        start = None
    return "\n".join(commands)
