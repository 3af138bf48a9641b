"""Which plots show an answer. They are matplotlib figures, which a notebook displays."""

from contextlib import suppress

from matplotlib.figure import Figure

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.ir.arrays import Floats
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import InputError, TimeLimitError
from prefdsl.report import orders, scores, weights
from prefdsl.report.chances import chances_figures
from prefdsl.report.fits import fit_figures
from prefdsl.report.hasse_diagram import hasse_figure, readable_top
from prefdsl.report.sensitivity import sensitivity_figure
from prefdsl.report.style import MOST_NAMED
from prefdsl.report.views import findings_of, has_examples
from prefdsl.results.base import Answer
from prefdsl.results.chances import Chances
from prefdsl.results.comparison import Comparison, Expectation
from prefdsl.results.explanation import Explanation, Sensitivity
from prefdsl.results.fit import Fit
from prefdsl.results.order import Dominance, PlaceRange, PossibleClasses, Ranking, Sorting

Figures = dict[str, Figure]
"""By title."""

_HASSE = "A line leads from the better to the worse"


def model_figures(model: Model) -> Figures:
    """What the model learnt, and how it orders the alternatives."""
    figures: Figures = {}
    found = findings_of(model)
    if found.failure:
        raise found.failure
    for view in found.views.values():
        if isinstance(view, TimeLimitError):
            raise view
        figures |= answer_figures(view, model) if isinstance(view, Answer) else {}
    return figures


def answer_figures(answer: Answer, model: Model) -> Figures:
    """The plots of one of the model's answers. Some answers have none."""
    match answer:
        case Expectation(passed=False, comparison=Comparison() as evidence):
            return answer_figures(evidence, model)
        case Comparison() if answer.witnesses:
            return {"Scorings that show each outcome": weights.witnesses_figure(answer)}
        case Comparison() if answer.contributions:
            figure = weights.difference_figure(answer.left, answer.right, answer.contributions)
            return {"The difference by criterion": figure}
        case Explanation(against=str(rival), against_contributions=dict(theirs)):
            leads = {name: part - theirs[name] for name, part in answer.contributions.items()}
            figure = weights.difference_figure(answer.name, rival, leads)
            return {"The difference by criterion": figure}
        case Sensitivity():
            return {"Who is first as one weight moves": sensitivity_figure(answer)}
        case Fit():
            return fit_figures(answer, model)
        case Ranking() if isinstance(model, SingleFunction):
            return _split_figures(answer, model)
        case Ranking():
            return _range_figures([each for each in answer.ranking if isinstance(each, PlaceRange)])
        case Chances():
            return chances_figures(answer)
        case Sorting():
            return _class_figures(answer, model)
        case Dominance() if len(answer.relations):
            return _pair_figures(answer)
    return {}


def score_parts(ranking: Ranking, model: SingleFunction) -> tuple[list[str], Floats]:
    """The criteria that count in a ranking, and what they add to each score, in its order."""
    spec, points = model.spec, model.spec.candidates
    groups = {group.name: group.criteria for group in spec.criterion_groups}
    names = [criterion.name for criterion in spec.criteria]
    counted = [*range(len(names))]
    if ranking.on:
        counted = [*(groups.get(ranking.on) or [names.index(ranking.on)])]
    row = {name: at for at, name in enumerate(points.names)}
    parts = model.contributions(points)[[row[place.name] for place in ranking.ranking]]
    return [names[at] for at in counted], parts[:, counted]


def _split_figures(ranking: Ranking, model: SingleFunction) -> Figures:
    spec, title = model.spec, "Each score, split by criterion"
    if not (count := len(ranking.ranking)):
        return {}
    criteria, parts = score_parts(ranking, model)
    thresholds: dict[str, float] = {}
    with suppress(InputError):  # Some class may have no example.
        thresholds = model.thresholds() if has_examples(spec) and not ranking.on else {}
    if is_linear := MODEL_KINDS[model.declaration.kind].linear:
        # A linear score has no natural zero, and a large constant part would hide the rest.
        floor = parts.min(axis=0)
        parts = parts - floor
        thresholds = {name: least - floor.sum() for name, least in thresholds.items()}
        title += ", counted from each criterion's worst value"
    names = [place.name for place in ranking.ranking[:MOST_NAMED]]
    top = scores.split_figure(
        names, parts[:MOST_NAMED], criteria, thresholds, totals=not (is_linear or thresholds)
    )
    if count <= MOST_NAMED:
        return {title: top}
    whole = scores.whole_split_figure(parts, criteria)
    return {f"{title}: the first {MOST_NAMED}": top, f"All {count:,}, best first": whole}


def _range_figures(places: list[PlaceRange]) -> Figures:
    if not places:
        return {}
    title = "Best and worst rank" + " (pale bars are bounds)" * any(p.unknown for p in places)
    top = orders.rank_ranges_figure(places[:MOST_NAMED])
    if len(places) <= MOST_NAMED:
        return {title: top}
    whole = orders.whole_rank_ranges_figure(places)
    return {f"{title}: the first {MOST_NAMED}": top, f"The ranks of all {len(places):,}": whole}


def _class_figures(sorting: Sorting, model: Model) -> Figures:
    spec = model.spec
    if isinstance(model, SingleFunction):
        points = spec.candidates
        placed = model.scores(points), model.classes(points), model.thresholds()
        return {"Scores and class thresholds": scores.thresholds_figure(spec, *placed)}
    rows = [row for row in sorting.assignments if isinstance(row, PossibleClasses)]
    return {"Possible classes": orders.possible_classes_figure(rows, spec.classes)}


def _pair_figures(dominance: Dominance) -> Figures:
    names, matrix = dominance.relations.names, dominance.relations.matrix
    rows, diagram = readable_top(matrix)
    figure = hasse_figure(diagram, [names[row] for row in rows])
    if len(rows) == len(names):
        return {_HASSE: figure}
    title = f"{_HASSE}: the top {len(rows)} of {len(names):,} alternatives"
    return {title: figure, "Every pair": orders.pairs_figure(matrix)}
