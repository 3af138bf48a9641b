"""Putting each query to those who answer it, and gathering what comes back into one run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from prefdsl.api.answering import Outcome, answer_queries, combined, failed
from prefdsl.api.spreading import answer_groups
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.settings import Settings
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.diagnostics import Diagnostic, Span, TimeLimitError
from prefdsl.ir.requests import Query
from prefdsl.ir.spec import Spec
from prefdsl.results.envelope import GroupDiagnostic
from prefdsl.results.run import Result, Run

if TYPE_CHECKING:
    from concurrent.futures import Executor

Outcomes = dict[str | None, Outcome]
"""Those of one query, by group."""

_GROUPS_NAMED = 3


def asking(spec: Spec, queries: Sequence[Query], *, all_across: bool = False) -> Spec:
    """The spec with these queries. One that speaks for all the people asks each for a part."""

    def as_asked(query: Query) -> Query:
        is_across = spec.is_across(query) or (all_across and bool(spec.groups))
        return replace(query, is_part=True) if is_across and not _is_whole(spec, query) else query

    return replace(spec, queries=tuple(map(as_asked, queries)))


def outcomes_of(
    spec: Spec,
    chosen: Sequence[int],
    ready: Callable[[str, str | None, Settings], Model],
    settings: Settings,
    executor: "Executor | None",
    most_kept: int = 1,
) -> list[Outcomes]:
    """Pooled models, and those of up to `most_kept` groups, come from `ready`, which keeps them."""
    outcomes: dict[Query, Outcomes] = {query: {} for query in spec.queries}

    def here(group: str | None, queries: Sequence[Query]) -> None:
        found = answer_queries(spec, queries, cache(lambda name: ready(name, group, settings)))
        for query, outcome in zip(queries, found, strict=True):
            outcomes[query][group] = outcome

    here(None, [query for query in spec.queries if _is_whole(spec, query)])
    names = [spec.groups[index] for index in chosen]
    each = [query for query in spec.queries if not outcomes[query]]
    if len(chosen) <= most_kept:
        for name in names:
            here(name, each)
        return list(outcomes.values())
    pooled = [query for query in each if spec.kind_of(query.model).pooled]
    apart = replace(spec, queries=tuple(query for query in each if query not in pooled))
    answered = answer_groups(apart, chosen, settings, executor)
    for query, found in zip(apart.queries, zip(*answered, strict=True), strict=True):
        outcomes[query].update(zip(names, found, strict=True))
    for done, name in enumerate(names if pooled else ()):
        try:
            settings.step("groups", done, len(names))
        except TimeLimitError as error:
            for query in pooled:
                outcomes[query] |= dict.fromkeys(names[done:], failed(spec, query, error))
            break
        here(name, pooled)
    return list(outcomes.values())


def _is_whole(spec: Spec, query: Query) -> bool:
    """Whether one model answers it: there are no people, or a pooled model speaks for them all."""
    is_for_pool = spec.is_across(query) and spec.kind_of(query.model).pooled
    return not spec.groups or (is_for_pool and not QUERY_KINDS[query.kind].always_across)


def gather(
    spec: Spec, outcomes: Sequence[Outcomes], warnings: tuple[Diagnostic, ...], settings: Settings
) -> Run:
    """In source order, with each error and warning once. The parts of a query become one answer."""
    asked = []
    first_span: dict[Diagnostic, Span] = {}
    struck: dict[Diagnostic, dict[str, None]] = {}
    for query, by_group in zip(spec.queries, outcomes, strict=True):
        heard = list(by_group.items())
        if query.is_part:
            whole = combined(spec, query, {str(name): part for name, part in heard}, settings)
            heard.append((None, whole))
            errors = (part for _, part in heard if part.exit_status == whole.exit_status)
            code = next((part.diagnostics[0].code for part in errors if part.diagnostics), None)
            asked.append(replace(_result(spec, query, None, whole), error=code))
        else:
            asked += [_result(spec, query, group, outcome) for group, outcome in heard]
        for group, outcome in heard:
            doubts = outcome.answer.warnings if outcome.answer else ()
            for diagnostic in (*doubts, *outcome.diagnostics):
                first_span.setdefault(diagnostic, diagnostic.span or query.span)
                if group is not None:
                    struck.setdefault(diagnostic, {})[group] = None
    found = [
        _of_groups(replace(diagnostic, span=span), tuple(struck.get(diagnostic, ())))
        for diagnostic, span in first_span.items()
    ]
    return Run(spec, tuple(asked), (*warnings, *found))


def _result(spec: Spec, query: Query, group: str | None, outcome: Outcome) -> Result:
    file = None if query.span.file == spec.file else query.span.file
    code = outcome.diagnostics[0].code if outcome.diagnostics else None
    line = query.kind, query.model, query.span.line
    return Result(*line, outcome.answer, group, file, code, outcome.exit_status)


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
