"""Packages that are missing or broken."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from prefdsl.ir.diagnostics import Diagnostic, InputError, Span


@contextmanager
def needs_extra(extra: str, feature: str, span: Span | None = None) -> Iterator[None]:
    """Around an import, so that a missing package says how to get it."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").startswith("prefdsl"):
            raise
        message = f"{feature} needs the extra `{extra}`: {error}"
        hint = f'install it from prefdsl\'s source folder: pip install ".[{extra}]"'
        raise InputError(Diagnostic("missing-extra", message, span, hint)) from None


def broken_library(error: Exception) -> InputError | None:
    """If the error came from importing another package, which is no fault of prefdsl's."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    loading = [f.f_globals["__name__"] for f in frames if f.f_code.co_name == "<module>"]
    loading += [error.name] if isinstance(error, ImportError) and error.name else []
    packages = (name.partition(".")[0] for name in loading)
    if package := next((name for name in packages if name not in ("prefdsl", "__main__")), None):
        message = f"the package {package} fails to import: {type(error).__name__}: {error}"
        hint = f"install it again: pip install --upgrade --force-reinstall {package}"
        return InputError(Diagnostic("broken-library", message, hint=hint))
    return None
