"""Answering one group's queries, so that one failure costs no other answer."""

import math
import pkgutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from prefdsl.compiler.models.base import Model, compile_model
from prefdsl.compiler.queries import answering
from prefdsl.compiler.settings import ANSWERING, Settings, time_limit_error
from prefdsl.compiler.statements.operands import sides
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.diagnostics import ConflictError, Diagnostic, PrefError, UncertainError
from prefdsl.ir.faults import as_pref_error
from prefdsl.ir.requests import Query, Verdict
from prefdsl.ir.spec import Spec
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Comparison
from prefdsl.results.order import Dominance, Relations, unknown_verdicts


@dataclass(frozen=True, slots=True)
class Outcome:
    answer: Answer | None
    diagnostics: tuple[Diagnostic, ...] = ()
    exit_status: int = 0


def deadline_after(seconds: float | None) -> float:
    return math.inf if seconds is None else time.monotonic() + seconds


def answer_queries(
    spec: Spec, queries: Sequence[Query], model_named: Callable[[str], Model]
) -> list[Outcome]:
    outcomes = []
    # Explaining a conflict is costly, and the model's next query would meet the same one.
    refused: dict[str, Outcome] = {}
    for done, query in enumerate(queries):
        outcome = None if query.kind == "conflicts" else refused.get(query.model)
        if outcome is None:
            try:
                model = model_named(query.model)
                if model.settings.progress and not spec.groups:
                    model.settings.progress("queries", done, len(queries))
                outcome = Outcome(answering.answer(model, query))
            except Exception as exception:
                error = as_pref_error(exception)
                outcome = failed(spec, query, error)
                if isinstance(error, ConflictError):
                    refused[query.model] = outcome
        outcomes.append(outcome)
    return outcomes


def answer_group(spec: Spec, settings: Settings) -> list[Outcome]:
    declarations = {declaration.name: declaration for declaration in spec.models}
    model_named = cache(lambda name: compile_model(spec, declarations[name], settings))
    return answer_queries(spec, spec.queries, model_named)


def answer_batch(specs: list[Spec], solver: str, clock_deadline: float) -> list[list[Outcome]]:
    """The task that an executor gets. Its deadline is wall time, which machines share."""
    deadline = deadline_after(clock_deadline - time.time())
    return [
        answer_group(spec, Settings(solver, deadline))
        if time.monotonic() < deadline
        else too_late(spec)
        for spec in specs
    ]


def combined(spec: Spec, query: Query, parts: Mapping[str, Outcome], settings: Settings) -> Outcome:
    """One answer of the people's parts. It has the status of the worst error among them."""
    status = min((part.exit_status for part in parts.values() if part.diagnostics), default=0)
    answers = {name: None if part.diagnostics else part.answer for name, part in parts.items()}
    if not any(answers.values()):
        return Outcome(None, (), status)
    combine = pkgutil.resolve_name(QUERY_KINDS[query.kind].combine)
    before = ANSWERING.set(settings)
    try:
        return Outcome(combine(spec, query, answers, settings), (), status)
    except Exception as exception:
        return failed(spec, query, as_pref_error(exception))
    finally:
        ANSWERING.reset(before)


def too_late(spec: Spec) -> list[Outcome]:
    return [failed(spec, query, time_limit_error()) for query in spec.queries]


def failed(spec: Spec, query: Query, error: PrefError) -> Outcome:
    return Outcome(unknown_answer(spec, query, error), error.diagnostics, error.exit_status)


def unknown_answer(spec: Spec, query: Query, error: PrefError) -> Answer | None:
    """The answer that says "not known", for the queries that have one."""
    if not isinstance(error, UncertainError):
        return None
    if query.kind == "dominance":
        names = spec.candidates.names
        return Dominance(relations=Relations(names, unknown_verdicts(len(names))))
    if query.kind == "expect":
        from prefdsl.compiler.queries.expect import unsettled  # slow to import

        return unsettled(spec, query)
    if query.kind != "compare" or query.operands is None:
        return None
    left, right = sides(query.operands)
    return Comparison(left=left, right=right, verdict=Verdict.UNKNOWN)
