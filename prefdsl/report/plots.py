"""Which plots show an answer. They are matplotlib figures, which a notebook displays."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries import answering
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import PrefError
from prefdsl.ir.requests import Query
from prefdsl.ir.statements import Form
from prefdsl.report import orders, scores, weights
from prefdsl.report.chances import chances_figures
from prefdsl.report.hasse_diagram import hasse_figure, readable_top
from prefdsl.report.marginals import MOST_CURVES, marginals_figure
from prefdsl.report.style import MOST_NAMED
from prefdsl.report.views import views_of
from prefdsl.results.base import Answer
from prefdsl.results.chances import Chances
from prefdsl.results.comparison import Comparison, Expectation
from prefdsl.results.explanation import Explanation, Leeway, Sensitivity
from prefdsl.results.fit import AdditiveFit, Fit, GroupWeight
from prefdsl.results.order import Dominance, PlaceRange, PossibleClasses, Ranking, Sorting

Figures = dict[str, Figure]
"""By title."""

_MOST_STATEMENTS = 5000


def model_figures(model: Model) -> Figures:
    """What the model learnt, and how it orders the alternatives."""
    figures: Figures = {}
    fit = answering.answer(model, Query("fit", model.declaration.name, model.declaration.span))
    for view in views_of(model, {"fit": fit}).values():
        if isinstance(view, PrefError):
            raise view
        figures |= answer_figures(view, model)
    return figures


def answer_figures(answer: Answer, model: Model) -> Figures:
    """The plots of one of the model's answers. Some answers have none."""
    match answer:
        case Expectation(passed=False, comparison=Comparison() as evidence):
            return answer_figures(evidence, model)
        case Comparison() if answer.witnesses:
            return {"Witnesses": weights.witnesses_figure(answer)}
        case Comparison() if answer.contributions:
            figure = weights.difference_figure(answer.left, answer.right, answer.contributions)
            return {"The difference by criterion": figure}
        case Explanation(against=str(rival), against_contributions=dict(theirs)):
            leads = {name: part - theirs[name] for name, part in answer.contributions.items()}
            figure = weights.difference_figure(answer.name, rival, leads)
            return {"The difference by criterion": figure}
        case Sensitivity():
            title = "Each weight, as a bar, and how far it can move, as a line"
            return {title: _shares_figure([*answer.weights, *(answer.groups or ())])}
        case Fit():
            return _fit_figures(answer, model)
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


def _shares_figure(rows: Sequence[Leeway | GroupWeight]) -> Figure:
    shares = {each.name: each.weight for each in rows if each.weight is not None}
    ends = {each.name: (each.lowest, each.highest) for each in rows if each.lowest is not None}
    return weights.weights_figure(Fit(weights=shares, ranges=dict(ends)), {})


def _spans(model: Model) -> dict[str, float]:
    return model.spec.weight_spans(model.declaration.name)


def _fit_figures(fit: Fit, model: Model) -> Figures:
    figures = {}
    if fit.weights or fit.ranges:
        title = "Weights" if fit.weights else "The range of each weight"
        title += ", as bars, and their ranges, as lines" * bool(fit.weights and fit.ranges)
        figures[title] = weights.weights_figure(fit, _spans(model))
    if groups := [one for one in fit.groups or () if (one.weight, one.lowest) != (None, None)]:
        figures["Each group's share of the total weight"] = _shares_figure(groups)
    if isinstance(fit, AdditiveFit) and isinstance(model, SingleFunction):
        spec = model.spec
        some = f", for the {MOST_CURVES} heaviest criteria" * (len(spec.criteria) > MOST_CURVES)
        figures[f"What each value is worth{some}"] = marginals_figure(fit, spec)
        pairs = np.flatnonzero(spec.statements.form == Form.COMPARISON)
        violated = set(fit.violated)
        if violated and 0 < len(pairs) <= _MOST_STATEMENTS:
            preferred, other = model.scores(spec.points)[spec.statements.points[pairs, :2].T]
            is_violated = np.array([spec.quote(pair) in violated for pair in pairs.tolist()])
            title = "The stated comparisons under the fit"
            figures[title] = scores.statements_figure(preferred, other, is_violated)
    return figures


def _split_figures(ranking: Ranking, model: SingleFunction) -> Figures:
    spec, title = model.spec, "Each score, split by criterion"
    if not (count := len(ranking.ranking)):
        return {}
    criteria, parts = score_parts(ranking, model)
    has_examples = (spec.statements.form == Form.ASSIGNMENT).any()
    thresholds = model.thresholds() if has_examples and not ranking.on else {}
    if _spans(model):
        # A linear score has no natural zero, and a large constant part would hide the rest.
        floor = parts.min(axis=0)
        parts = parts - floor
        thresholds = {name: least - floor.sum() for name, least in thresholds.items()}
        title += ", counted from each criterion's worst value"
    names = [place.name for place in ranking.ranking[:MOST_NAMED]]
    top = scores.split_figure(names, parts[:MOST_NAMED], criteria, thresholds)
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
        return {"Hasse diagram": figure}
    title = f"The top of the Hasse diagram: {len(rows)} of {len(names):,} alternatives"
    return {title: figure, "Every pair": orders.pairs_figure(matrix)}
