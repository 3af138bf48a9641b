"""Features that need an optional package."""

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
