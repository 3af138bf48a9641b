"""The model that a sitting asks for: that of the whole spec, or of one person in it."""

from dataclasses import replace

from prefdsl.api.spec import Spec
from prefdsl.cli.workspace import sole_model
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.settings import Progress
from prefdsl.frontend.loader import Checked
from prefdsl.frontend.numerals import value_key
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.render.blocks import some

_KINDS = tuple(name for name, kind in MODEL_KINDS.items() if "question" in kind.queries)


def model_for(
    spec: Spec, name: str | None, by: str | None, solver: str, progress: Progress
) -> Model:
    if by is None and spec.groups:
        message = "the spec has several people's statements, and an answer would count for them all"
        hint = f"say whose answers they are, with --by: one of {some(spec.groups)}, or a new name"
        raise InputError(Diagnostic("ask-groups", message, Span(spec.ir.file), hint))
    if by is not None:
        # The front end takes the spellings of one value for one person.
        by = next((each for each in spec.groups if value_key(each) == value_key(by)), by)
        if by not in spec.groups:
            spec = Spec(Checked(replace(spec.ir, groups=(*spec.groups, by)), (), {}))
    name = name or sole_model(spec, _KINDS)
    return spec.model(name, group=by, solver=solver, progress=progress).compiled()
