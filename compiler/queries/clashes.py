"""Whose statements cannot hold together, under any function of a model's family."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import cast

import numpy as np

from prefdsl.compiler.models.base import compile_model
from prefdsl.compiler.models.ordinal.model import OrdinalModel
from prefdsl.compiler.queries import answering
from prefdsl.compiler.settings import Settings
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.colours import grid_places
from prefdsl.ir.diagnostics import ConflictError, UncertainError
from prefdsl.ir.requests import ModelDeclaration, Query
from prefdsl.ir.spec import Quote, Spec
from prefdsl.ir.statements import NONE
from prefdsl.results.consensus import Clash

_PEOPLE_IN_FULL = 8
_EXAMPLES = 3
_ONLY_EXAMPLES = (
    f"with more than {_PEOPLE_IN_FULL} people, the clashes are examples; `query conflicts` has"
    " each person's own, and --group picks some people"
)


def clashes_among(
    spec: Spec, people: Sequence[int], declaration: ModelDeclaration, settings: Settings
) -> tuple[tuple[Clash, ...] | None, str]:
    """With a note. There are none only if all the statements fit together; None is for doubt."""
    kind = "cone" if MODEL_KINDS[declaration.kind].linear else "robust"
    family = replace(declaration, kind=kind, options={})
    are_many = len(people) > _PEOPLE_IN_FULL
    found = _clashes(
        spec, people_by_content(spec, people) if are_many else people, family, settings
    )
    try:
        clashes = tuple(dict.fromkeys(islice(found, _EXAMPLES if are_many else None)))
    except UncertainError as error:
        return None, f"it is not known whose statements clash: {error.diagnostics[0].message}"
    return clashes, _ONLY_EXAMPLES if are_many and clashes else ""


def _clashes(
    spec: Spec, people: Sequence[int], family: ModelDeclaration, settings: Settings
) -> Iterator[Clash]:
    """Of each person alone, of each two who are consistent alone, and failing that of more."""

    def clash_of(*some: int) -> Clash | None:
        settings.check_time()
        if not (quotes := _conflict(_together(spec, some), family, settings)):
            return None
        named = _authors(spec, quotes)
        # Statements may clash only with the straight lines that another's trade-off demands.
        demands = _demands_for_lines(spec, set(some) - set(named))
        if demands and not _conflict(_together(spec, named), family, settings):
            quotes += demands
        return Clash(tuple(spec.groups[person] for person in _authors(spec, quotes)), quotes)

    alone = {person: clash_of(person) for person in people[:_PEOPLE_IN_FULL]}
    sound = [person for person, clash in alone.items() if clash is None]
    is_found = False
    for clash in filter(None, (clash_of(*pair) for pair in combinations(sound, 2))):
        is_found = True
        yield clash
    yield from filter(None, alone.values())
    rest, count = [*sound, *people[_PEOPLE_IN_FULL:]], 2
    while not is_found and count < len(rest):
        count *= 2
        if larger := clash_of(*rest[:count]):
            is_found = True
            yield larger


def _authors(spec: Spec, quotes: Sequence[Quote]) -> list[int]:
    return sorted({spec.group_numbers[quote.by] for quote in quotes if quote.by is not None})


def _demands_for_lines(spec: Spec, people: set[int]) -> tuple[Quote, ...]:
    rules = enumerate(spec.rules, start=len(spec.statements))
    own = (spec.quote(at) for at, rule in rules if rule.group in people and rule.straightens)
    return tuple(dict.fromkeys(own))


def _conflict(spec: Spec, family: ModelDeclaration, settings: Settings) -> tuple[Quote, ...]:
    model = cast(OrdinalModel, compile_model(spec, family, settings))
    if not model.consistency.holds:
        return model.consistency.explanation.quotes
    try:
        if spec.points.upper is not None:
            # Any query refuses a cycle through unknown cells, whose links can each hold alone.
            answering.answer(model, Query("conflicts", family.name, family.span))
    except ConflictError as error:
        named = {(one.span.file, one.span.line, one.message) for one in error.diagnostics[0].labels}
        said = map(spec.quote, range(len(spec.statements)))
        return tuple(quote for quote in said if (quote.file, quote.line, quote.text) in named)
    return ()


def _together(spec: Spec, people: Sequence[int]) -> Spec:
    own = spec.keeping(np.isin(spec.statements.group, [NONE, *people])).without_spare_points()
    criteria, rules = spec.policy_of(set(people))
    return replace(own, criteria=criteria, rules=rules, holdout=None)


def people_by_content(spec: Spec, people: Sequence[int]) -> list[int]:
    """So that no name decides which examples are shown."""
    statements = spec.statements
    places = grid_places(spec.points.within(spec.criteria).values)
    sizes = np.append(places.sum(axis=1), 0)[statements.points]
    keys = np.bincount(statements.group + 1, sizes @ [1, 2, 4, 8], len(spec.groups) + 1)[1:]
    return sorted(people, key=keys.__getitem__)
