"""Figures that display in a notebook whatever matplotlib's backend is."""

from matplotlib.figure import Figure

from prefdsl.api.arguments import wrong_call
from prefdsl.compiler.models.base import Model
from prefdsl.report.plots import answer_figures, model_figures
from prefdsl.report.svg import inline_svg
from prefdsl.results.base import Answer


class Plots(list[Figure]):
    def _repr_html_(self) -> str:
        return "\n".join(map(inline_svg, self))


def plots_of(model: Model, answer: Answer | None) -> Plots:
    if answer is not None and not model.could_give(answer):
        message = f"`answer` is not from model `{model.declaration.name}` with these statements"
        raise wrong_call(message, "call `plot` on the model that gave it")
    figures = model_figures(model) if answer is None else answer_figures(answer, model)
    return Plots(figures.values())
