"""Turning any exception into an error that a user can read."""

import os
import traceback
from pathlib import Path

from prefdsl.ir.diagnostics import Diagnostic, PrefError, UncertainError
from prefdsl.ir.extras import broken_library


def as_pref_error(error: Exception) -> PrefError:
    """A fault in prefdsl itself is "no certain answer", unless PREFDSL_DEBUG asks to see it."""
    if isinstance(error, PrefError):
        return error
    if broken := broken_library(error):
        return broken
    if os.environ.get("PREFDSL_DEBUG"):
        raise error
    if isinstance(error, MemoryError):
        hint = "ask about fewer alternatives, or allow the process more memory"
        return UncertainError(Diagnostic("out-of-memory", "the memory ran out", hint=hint))
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    message = f"prefdsl failed at {place}: {type(error).__name__}: {error}"
    hint = "this is a bug: please report it, with the output under PREFDSL_DEBUG=1"
    return UncertainError(Diagnostic("internal-error", message, hint=hint))
