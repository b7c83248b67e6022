"""R's quotation marks, which are curly only where the console has such characters."""

import sys

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def with_console_quotes(text: str) -> str:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    has_curly_quotes = bool("‘".encode(encoding, "ignore").decode(encoding))
    return text if has_curly_quotes else text.translate(_STRAIGHT)
