"""Figures that display in a notebook whatever matplotlib's backend is."""

from matplotlib.figure import Figure

from prefdsl.compiler.model import Model
from prefdsl.report.plots import figures_of, model_figures
from prefdsl.report.svg import inline_svg
from prefdsl.results.base import Answer


class Plots(list[Figure]):
    def _repr_html_(self) -> str:
        return "\n".join(map(inline_svg, self))


def plots_of(model: Model, answer: Answer | None) -> Plots:
    return Plots(
        model_figures(model).values() if answer is None else figures_of(answer, model.spec)
    )
