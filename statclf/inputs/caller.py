"""The name that the user's code has for an object, for display alone."""

from statclf.errors import user_frame


def caller_name(value: object) -> str | None:
    """A name bound to this very object in the calling frame, preferring one that the calling code mentions."""
    frame, _ = user_frame()
    names = [
        name
        for scope in (frame.f_locals, frame.f_globals)
        for name, bound in list(scope.items())
        # A prompt binds its recent results to _ and _1.
        if bound is value and name.isidentifier() and not name.startswith("_")
    ]
    mentioned = frame.f_code.co_names + frame.f_code.co_varnames
    return next((name for name in names if name in mentioned), names[0] if names else None)


def argument_name(value: object) -> str | None:
    """What to call a vector on an axis or in a printout: the caller's name for it, or else the name of its column."""
    column = getattr(value, "name", None)
    return caller_name(value) or (column if isinstance(column, str) else None)
