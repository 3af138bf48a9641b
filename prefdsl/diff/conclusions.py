"""Changed answers to the queries that both versions ask."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from itertools import chain

import numpy as np

from prefdsl.diff.chances import chance_changes
from prefdsl.diff.changes import Change, side_by_side
from prefdsl.diff.facts import UNKNOWN, facts_of
from prefdsl.diff.identity import new_wordings, query_keys, query_text
from prefdsl.diff.posteriors import sampling_error
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.spec import Spec
from prefdsl.render.blocks import Cell
from prefdsl.results.base import Answer
from prefdsl.results.chances import Chances
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import AdditiveFit
from prefdsl.results.order import (
    CODE,
    VERDICTS,
    Dominance,
    Relations,
)
from prefdsl.results.run import Result, Run

_DOUBT = UncertainError.exit_status
# Reordering rows may move a fitted number by this much.
_NOISE = 1e-5


def conclusion_changes(old: Run, new: Run) -> Iterator[Change]:
    before = _by_question(old)
    reworded = cache(partial(new_wordings, old.spec, new.spec))
    for key, (query, result) in _by_question(new).items():
        if key in before:
            text = query_text(new.spec, query)
            earlier = before[key][1]
            for subject, name, was, now in chain(
                _differences(earlier, result, (old.spec, new.spec)),
                _fates(earlier.answer, result.answer, reworded),
            ):
                yield Change(subject, name, was, now, text, result.model, result.line, result.group)


def _by_question(run: Run) -> dict[Hashable, tuple[Query, Result]]:
    queries = zip(run.spec.queries, query_keys(run.spec), strict=True)
    by_place = {(query.span.file, query.span.line): (query, key) for query, key in queries}
    found = ((one, *by_place[one.file or run.spec.file, one.line]) for one in run.asked)
    return {(key, result.group): (query, result) for result, query, key in found}


def _differences(
    old: Result, new: Result, specs: tuple[Spec, Spec]
) -> Iterator[tuple[str, str, Cell, Cell]]:
    """What is not known in one version is never reported as a change."""
    if _DOUBT in (old.error_status, new.error_status):
        return
    if old.answer is None or new.answer is None:
        if old.error != new.error:
            states = [f"error [{one.error}]" if one.error else "answered" for one in (old, new)]
            yield "answer", "", states[0], states[1]
        return
    if isinstance(old.answer, Chances) and isinstance(new.answer, Chances):
        yield from chance_changes(old.answer, new.answer)
        return
    if isinstance(old.answer, Dominance) and isinstance(new.answer, Dominance):
        yield from _flips(old.answer.relations, new.answer.relations)
    # The weights of a linear model are in the user's units, so small ones count too.
    floor = _NOISE if isinstance(new.answer, AdditiveFit) else 0.0
    floor += sampling_error(old.answer, new.answer)
    for (subject, name), was, now in side_by_side(*map(facts_of, (old.answer, new.answer), specs)):
        if isinstance(was, float) and isinstance(now, float):
            if not math.isclose(was, now, rel_tol=_NOISE, abs_tol=floor):
                yield subject, name, was, now
        elif was != now and UNKNOWN not in (was, now):
            yield subject, name, was, now


def _fates(
    old: Answer | None, new: Answer | None, reworded: Callable[[], dict[str, str]]
) -> Iterator[tuple[str, str, Cell, Cell]]:
    """The statements that one version drops or violates, and the other does not."""
    if old is None or new is None or not (old.settled and new.settled):
        return
    was, now = _set_aside(old), _set_aside(new)
    if was and was != now:
        was = Counter((fate, reworded().get(text, text)) for fate, text in was.elements())
    for fate, text in (was - now).elements():
        yield fate, "", text, None
    for fate, text in (now - was).elements():
        yield fate, "", None, text


def _set_aside(answer: Answer) -> Counter[tuple[str, str]]:
    fates = {
        "dropped statement": answer.dropped or (),
        "statement to drop": answer.drop if isinstance(answer, Conflicts) else (),
        "violated statement": answer.violated if isinstance(answer, AdditiveFit) else (),
    }
    return Counter((fate, quote.text) for fate, quotes in fates.items() for quote in quotes)


def _flips(old: Relations, new: Relations) -> Iterator[tuple[str, str, Cell, Cell]]:
    old_row = {name: row for row, name in enumerate(old.names)}
    rows = [row for row, name in enumerate(new.names) if name in old_row]
    names = [new.names[row] for row in rows]
    old_rows = [old_row[name] for name in names]
    was, now = old.matrix[old_rows][:, old_rows], new.matrix[rows][:, rows]
    known = (was != CODE[Verdict.UNKNOWN]) & (now != CODE[Verdict.UNKNOWN])
    for pair in map(tuple, np.argwhere(np.triu(known & (was != now), 1)).tolist()):
        name = f"{names[pair[0]]}, {names[pair[1]]}"
        yield "verdict", name, VERDICTS[was[pair]].value, VERDICTS[now[pair]].value
