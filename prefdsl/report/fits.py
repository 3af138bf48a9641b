"""The plots of what a model learnt."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.statements import Form
from prefdsl.report import scores, weights
from prefdsl.report.marginals import marginals_figures
from prefdsl.results.fit import AdditiveFit, Fit, GroupWeight
from prefdsl.results.posterior import PosteriorFit

_MOST_STATEMENTS = 5000


def fit_figures(fit: Fit, model: Model) -> dict[str, Figure]:
    """By title."""
    figures = {}
    is_linear = MODEL_KINDS[model.declaration.kind].linear
    is_in_shares = not is_linear or bool(fit.shares and (fit.unique or not fit.ranges))
    if is_linear and is_in_shares:
        fit = replace(fit, weights=fit.shares, ranges=None)
    doubt = "their ranges"
    if isinstance(fit, PosteriorFit):
        doubt = f"their {fit.level:.0%} intervals"
    title = "Weights" if fit.weights else "The range of each weight"
    title += f", as bars, and {doubt}, as lines" * bool(fit.weights and fit.ranges)
    if not is_in_shares and (fit.weights or fit.ranges):
        figures[title] = weights.weights_figure(
            fit, model.spec.weight_spans(model.declaration.name)
        )
        title = "Each group's share of the total weight"
    if rows := _by_group(fit, with_criteria=is_in_shares):
        figures[title] = weights.shares_figure(rows)
    if isinstance(fit, AdditiveFit) and isinstance(model, SingleFunction):
        spec = model.spec
        figures |= marginals_figures(fit, spec)
        pairs = np.flatnonzero(spec.statements.form == Form.COMPARISON)
        violated = set(fit.violated)
        if violated and 0 < len(pairs) <= _MOST_STATEMENTS:
            preferred, other = model.scores(spec.points)[spec.statements.points[pairs, :2].T]
            is_violated = np.array([spec.quote(pair) in violated for pair in pairs.tolist()])
            title = "The stated comparisons under the fit"
            figures[title] = scores.statements_figure(preferred, other, is_violated)
    return figures


def _by_group(fit: Fit, *, with_criteria: bool) -> list[GroupWeight]:
    """Each group, followed by its members; and then the criteria that are in none."""
    ranges, groups = fit.ranges or {}, {group.name: group for group in fit.groups or ()}
    weights = (fit.weights or dict.fromkeys(ranges)) if with_criteria else {}
    rows = {n: GroupWeight(n, (), weight, *ranges.get(n, ())) for n, weight in weights.items()}
    rows |= groups
    inner = {name for group in groups.values() for name in group.members}

    def tree(names: Iterable[str]) -> Iterator[GroupWeight]:
        for row in (rows[name] for name in names if name in rows):
            yield row
            yield from tree(row.members)

    found = tree(name for name in dict.fromkeys([*groups, *rows]) if name not in inner)
    return [row for row in found if (row.weight, row.lowest) != (None, None)]
