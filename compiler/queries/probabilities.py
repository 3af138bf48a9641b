"""What a posterior adds to the answers of its mean function: how likely they are to be right."""

from dataclasses import replace

import numpy as np

from prefdsl.compiler.models.bayes.model import BayesModel
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.statements.operands import operand_signs
from prefdsl.ir.points import Points
from prefdsl.ir.requests import Query
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Comparison
from prefdsl.results.order import Assignment, Best, Place, Ranking, Sorting

_MEAN_CELLS = "these chances take each unknown cell at its mean; `query chances` draws it"


def with_probabilities(model: BayesModel, query: Query, answer: Answer) -> Answer:
    if not isinstance(answer, Comparison | Ranking | Sorting | Best):
        return answer
    points = query.operands or candidates(model, query)
    if not len(points):
        return answer
    notes = (*(answer.notes or ()), _MEAN_CELLS) if points.is_unknown.any() else answer.notes
    answer = replace(answer, standard_error=model.standard_error, notes=notes)
    if isinstance(answer, Sorting):
        return _sorting(model, points, answer)
    features, beliefs = model.posterior.reader.features(points), model.beliefs
    if isinstance(answer, Comparison):
        lead = np.array([operand_signs(points)]) @ features
        return replace(answer, chance=float(beliefs.chances_above(lead)[0]))
    first = dict(zip(points.names, beliefs.chances_of_first(features).tolist(), strict=True))
    if isinstance(answer, Best):
        likely = sorted((each for each in first.items() if each[1]), key=lambda each: -each[1])
        return replace(answer, first=dict(likely))
    row = {name: at for at, name in enumerate(points.names)}
    in_order = features[[row[place.name] for place in answer.ranking]]
    wins = [*beliefs.chances_above(in_order[:-1] - in_order[1:]).tolist(), None]
    places = (
        replace(place, first=first[place.name], above_next=chance)
        for place, chance in zip(answer.ranking, wins, strict=True)
        if isinstance(place, Place)
    )
    return replace(answer, ranking=tuple(places))


def _sorting(model: BayesModel, points: Points, answer: Sorting) -> Sorting:
    table = model.class_probabilities(points).tolist()
    rows = (
        replace(row, chances=dict(zip(model.spec.classes, chances, strict=True)))
        for row, chances in zip(answer.assignments, table, strict=True)
        if isinstance(row, Assignment)
    )
    return replace(answer, assignments=tuple(rows))
