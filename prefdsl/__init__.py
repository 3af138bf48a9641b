"""Learn preferences from a `.pref` spec, and question them. Start with `load` or `loads`."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prefdsl.api.arrays import from_arrays
    from prefdsl.api.fitted import FittedModel, load_model
    from prefdsl.api.model import Model
    from prefdsl.api.spec import Spec, load, loads
    from prefdsl.ir.diagnostics import (
        ConflictError,
        Diagnostic,
        InputError,
        PrefError,
        TimeLimitError,
        UncertainError,
    )
    from prefdsl.ir.requests import Verdict
    from prefdsl.results.run import Result, Run

__all__ = [
    "ConflictError",
    "Diagnostic",
    "FittedModel",
    "InputError",
    "Model",
    "PrefError",
    "Result",
    "Run",
    "Spec",
    "TimeLimitError",
    "UncertainError",
    "Verdict",
    "from_arrays",
    "load",
    "load_model",
    "loads",
]

_HOMES = (
    "ir.diagnostics",
    "ir.requests",
    "results.run",
    "api.model",
    "api.spec",
    "api.fitted",
    "api.arrays",
)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Names load on first use, so that a command imports only what it needs.
        for home in _HOMES if name in __all__ else ():
            if found := getattr(importlib.import_module(f"prefdsl.{home}"), name, None):
                globals()[name] = found
                return found
        raise AttributeError(f"module 'prefdsl' has no attribute {name!r}")
