"""Spreading a run over the groups of `per`, and gathering what comes back."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from prefdsl.api.answering import Outcome, answer_group
from prefdsl.api.faults import as_pref_error
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import Diagnostic, Span
from prefdsl.ir.spec import Spec
from prefdsl.results.envelope import GroupDiagnostic
from prefdsl.results.run import Result, Run

if TYPE_CHECKING:
    from concurrent.futures import Executor

_GROUPS_NAMED = 3


def answer_groups(
    spec: Spec, groups: Sequence[int], settings: Settings, executor: "Executor | None"
) -> list[list[Outcome]]:
    """Each group's outcomes, in the order of `groups` whichever finishes first."""
    limits = settings.solver, time.time() + settings.seconds_left()
    futures = [
        executor.submit(answer_group, spec.of_group(group), *limits) for group in groups if executor
    ]
    outcomes = []
    try:
        for done, group in enumerate(groups):
            if settings.progress:
                settings.progress("groups", done, len(groups))
            try:
                answered = (
                    futures[done].result()
                    if executor
                    else answer_group(spec.of_group(group), *limits)
                )
            except Exception as exception:  # such as a worker that was killed
                error = as_pref_error(exception)
                answered = [Outcome(None, error.diagnostics, error.exit_status)] * len(spec.queries)
            outcomes.append(answered)
    finally:
        for future in futures:
            future.cancel()
    if settings.progress:
        settings.progress("groups", len(groups), len(groups))
    return outcomes


def gather(
    spec: Spec, outcomes: dict[str | None, list[Outcome]], warnings: tuple[Diagnostic, ...]
) -> Run:
    """Put the groups' outcomes in source order, with each error and warning once."""
    asked = []
    first_span: dict[Diagnostic, Span] = {}
    struck: dict[Diagnostic, dict[str, None]] = {}
    for index, query in enumerate(spec.queries):
        span = query.span
        file = None if span.file == spec.file else span.file
        for group, answered in outcomes.items():
            outcome = answered[index]
            code = outcome.diagnostics[0].code if outcome.diagnostics else None
            line = query.kind, query.model, span.line
            asked.append(Result(*line, outcome.answer, group, file, code, outcome.exit_status))
            doubts = outcome.answer.warnings if outcome.answer else ()
            for diagnostic in (*doubts, *outcome.diagnostics):
                first_span.setdefault(diagnostic, diagnostic.span or span)
                if group is not None:
                    struck.setdefault(diagnostic, {})[group] = None
    errors = [
        _of_groups(replace(diagnostic, span=span), tuple(struck.get(diagnostic, ())))
        for diagnostic, span in first_span.items()
    ]
    return Run(spec, tuple(asked), (*warnings, *errors))


def _of_groups(diagnostic: Diagnostic, groups: tuple[str, ...]) -> Diagnostic:
    if not groups:
        return diagnostic
    who = f"group{'s' * (len(groups) > 1)} {', '.join(groups[:_GROUPS_NAMED])}"
    if len(groups) > _GROUPS_NAMED:
        who += f" and {len(groups) - _GROUPS_NAMED} more"
    return GroupDiagnostic(
        diagnostic.code,
        f"{who}: {diagnostic.message}",
        diagnostic.span,
        diagnostic.hint,
        diagnostic.labels,
        diagnostic.severity,
        groups,
    )
