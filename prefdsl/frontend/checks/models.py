"""`model` lines. Names come first, for the queries; options last."""

from collections.abc import Sequence

from prefdsl.frontend.checks.options import option_value
from prefdsl.frontend.checks.scope import Scope, declare, look_up
from prefdsl.frontend.checks.shapes import Given, Options, shapes_of
from prefdsl.frontend.names import Names, read_name, shown, suggest
from prefdsl.frontend.syntax import Line, ModelNode, Option
from prefdsl.ir.catalog import MODEL_KINDS, options_of
from prefdsl.ir.criteria import Curvature
from prefdsl.ir.diagnostics import Span
from prefdsl.ir.options import OPTIONS, SHAPE_OPTIONS
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.wording import either

_KINDS = Names(MODEL_KINDS)


def declare_models(scope: Scope, lines: Sequence[Line[ModelNode]]) -> list[Line[ModelNode]]:
    """Returns the lines whose name and kind are in order."""
    declared: dict[str, Span] = {}
    names: list[str] = []

    def add(line: Line[ModelNode]) -> Line[ModelNode]:
        kind = _KINDS.names[look_up(line, line.node.kind, _KINDS, "model kind", "kinds")]
        names.append(declare(line, line.node.name, declared, "model"))
        scope.model_kinds.append(kind)
        scope.model_spans.append(line.at(line.node.name))
        return line

    sound = scope.log.each(add, lines, "model")
    scope.models = Names(names)
    return sound


def check_models(scope: Scope, lines: Sequence[Line[ModelNode]]) -> tuple[ModelDeclaration, ...]:
    declared = zip(lines, scope.models.names, scope.model_kinds, strict=True)
    return tuple(scope.log.each(lambda each: _model(scope, *each), declared))


def _model(scope: Scope, line: Line[ModelNode], name: str, kind: str) -> ModelDeclaration:
    criteria = Names(criterion.name for criterion in scope.criteria)
    shared: Options = {}
    own: list[Options] = [{} for _ in scope.criteria]

    def add(option: Option) -> None:
        key, given = _option_name(line, kind, option), shared
        if option.criterion is not None:
            index = look_up(line, option.criterion, criteria, "criterion", "criteria")
            given = own[index]
            if (each := scope.criteria[index]).levels or each.curvature is Curvature.LINEAR:
                how, hint = "is linear", "so is each criterion of a `tradeoff`; remove the option"
                if each.has_steps:
                    how = "has levels"
                    hint = "each step between levels has its own weight; remove the option"
                message = f"{shown(each.name)} {how}, so `{key}` does nothing"
                scope.log.warn("unused-option", message, line.at(option.name), hint)
                given = {}
        if key in given:
            raise line.error(option.name, "duplicate-name", f"`{key}` is given twice", "remove one")
        given[key] = Given(option, option_value(line, key, option))

    all_sound = len(scope.log.each(add, line.node.options)) == len(line.node.options)
    shape = {key: shared.pop(key) for key in SHAPE_OPTIONS if key in shared}
    has_shape = all_sound and "pieces" in options_of(kind)
    shapes = shapes_of(line, scope.criteria, shape, own) if has_shape else ()
    values = {key: given.value for key, given in shared.items()}
    model = ModelDeclaration(name, kind, line.span, shapes, values)
    if all_sound and "epsilon" in shared and model.objective in ("predict", "gap"):
        message = f"`epsilon` does nothing under the objective `{model.objective}`"
        hint = "remove it, or set `objective = error`"
        scope.log.warn("unused-option", message, line.at(shared["epsilon"].option.name), hint)
    return model


def _option_name(line: Line[ModelNode], kind: str, option: Option) -> str:
    name, allowed = read_name(option.name).lower(), options_of(kind)
    if name not in allowed:
        takers = [f"`{other}`" for other in MODEL_KINDS if name in options_of(other)]
        hint = (
            f"it belongs to {either(takers)}"
            if name in OPTIONS
            else suggest(name, allowed, "options")
        )
        raise line.error(
            option.name, "unknown-option", f"`{kind}` has no option {shown(name)}", hint
        )
    if option.criterion is not None and name not in SHAPE_OPTIONS:
        message = f"`{name}` applies to the whole model"
        raise line.error(option.criterion, "unknown-option", message, "remove the criterion's name")
    return name
