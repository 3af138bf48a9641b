"""Where each model kind's programs are. They are loaded only when they are wanted."""

import pkgutil

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.programs import Programs

_MODELS = "prefdsl.compiler.models"
_PROGRAMS = {
    "margin": f"{_MODELS}.margin.program:MarginPrograms",
    "rescale": f"{_MODELS}.rescale.program:RescalePrograms",
    "cone": f"{_MODELS}.cone.program:ConePrograms",
    "uta": f"{_MODELS}.uta.program:UtaPrograms",
    "robust": f"{_MODELS}.robust.program:RobustPrograms",
}


def programs_of(model: Model) -> Programs | None:
    """None for a kind that compiles to no program."""
    name = _PROGRAMS.get(model.declaration.kind)
    return pkgutil.resolve_name(name)(model) if name else None
