"""Everything that the page shows: the run's answers, and what the report works out besides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import cast

from prefdsl.compiler.models.base import Model, compile_model
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import InputError, PrefError
from prefdsl.ir.requests import Shape
from prefdsl.ir.spec import Spec
from prefdsl.render.run import GROUPS_IN_FULL
from prefdsl.report.effort import attempt
from prefdsl.report.leaders import add_nearest_miss, add_race, favourites, places
from prefdsl.report.polls import Poll, take_poll
from prefdsl.report.views import Findings, findings_of, gives_chances, has_examples
from prefdsl.results.base import Answer
from prefdsl.results.fit import AdditiveFit, Fit
from prefdsl.results.order import Sorting
from prefdsl.results.run import Result, Run

ModelNamed = Callable[[str, str | None], Model]
"""Gives the compiled model of that name, for a group of `per` or for None."""

_ORDERING = frozenset({"best", "rank", "chances", "dominance", "sensitivity", "consensus"})
_MOST_STATEMENTS = 200
"""With more, no model is added to show how sure the others are."""


@dataclass
class Study:
    spec: Spec
    people: Sequence[str]
    asked: Sequence[Result]
    model: Callable[[str, str | None], Model | PrefError]
    """By its name and group, or what kept it from being compiled."""
    findings: dict[tuple[str, str | None], Findings] = field(default_factory=dict)
    """By model and group, of those that are shown in full."""
    polls: dict[str, Poll] = field(default_factory=dict)
    """By model, if there are several people."""
    added: Findings | None = None
    speaker: Findings | None = None
    """The one that gives the reasons."""

    @property
    def orders(self) -> bool:
        """Whether the spec asks for an order of the alternatives."""
        return any(query.kind in _ORDERING for query in self.spec.queries)

    @property
    def sorts(self) -> bool:
        asks = any(query.kind == "sort" for query in self.spec.queries)
        return has_examples(self.spec) and bool(self.spec.candidates) and (asks or not self.orders)

    @property
    def every(self) -> list[Findings]:
        return [*self.findings.values(), *filter(None, [self.added])]

    def fits(self, model: str) -> dict[str | None, Answer | PrefError]:
        """By group: what the model learnt, or why it learnt nothing."""
        if poll := self.polls.get(model):
            known: dict[str, Answer | PrefError] = {**poll.errors, **poll.answers.get("fit", {})}
            return {person: known[person] for person in self.people if person in known}
        group = self.people[0] if self.people else None
        found = self.findings.get((model, group))
        fit = (found.failure or found.views.get("fit")) if found else self.model(model, group)
        is_known = isinstance(fit, Fit | InputError) or (found and found.failure)
        return {group: cast(Answer | PrefError, fit)} if is_known else {}


def study_of(run: Run, model_named: ModelNamed, people: Sequence[str]) -> Study:
    compiled = cache(lambda name, group: attempt(partial(model_named, name, group)))
    spec, study = run.spec, Study(run.spec, people, run.asked, compiled)
    for declaration in spec.models:
        name = declaration.name
        asked = [result for result in run.asked if result.model == name]
        is_pooled = len(people) > 1 and MODEL_KINDS[declaration.kind].pooled
        if is_pooled and isinstance(model := compiled(name, None), Model):
            study.findings[name, None] = findings_of(model, only=("chances",))
        in_full: Sequence[str | None] = people if len(people) <= GROUPS_IN_FULL else ()
        for group in in_full if people else (None,):
            own = [result for result in asked if result.group == group]
            if isinstance(model := compiled(name, group), Model):
                study.findings[name, group] = findings_of(model, own)
        if len(people) > 1:
            poll = Poll(spec, declaration, people, asked)
            study.polls[name] = take_poll(poll, partial(compiled, name), sorts=study.sorts)
    if len(people) <= 1:
        _add_reasons(study)
        study.added = _doubt(study)
    return study


def _add_reasons(study: Study) -> None:
    """One function speaks if there is one, since it can say how far each thing must change."""
    able = [
        found
        for found in study.findings.values()
        if (found.get("sort", Sorting) if study.sorts else favourites(found))
    ]
    study.speaker = max(able, key=lambda found: bool(places(found)), default=None)
    if study.speaker:
        (add_nearest_miss if study.sorts else add_race)(study.speaker)


def _doubt(study: Study) -> Findings | None:
    """Where no model gives chances: every function of the first one's family that fits."""
    spec = study.spec
    found = next((one for one in study.findings.values() if not one.failure), None)
    if found is None or len(spec.candidates) < 2 or any(map(gives_chances, spec.models)):
        return None
    declared, fit = found.model.declaration, found.get("fit", Fit)
    own = spec.seen_by(declared.name, study.people[0] if study.people else None)
    has_misses = isinstance(fit, AdditiveFit) and fit.violated
    if has_misses or (fit and fit.dropped) or len(own.statements) > _MOST_STATEMENTS:
        return None
    family = replace(declared, kind="cone", options={})
    if not MODEL_KINDS[declared.kind].linear:
        shapes = declared.shapes or (Shape(),) * len(spec.criteria)
        family = replace(family, kind="robust", shapes=shapes)
    model = attempt(partial(compile_model, own, family, found.model.settings))
    if isinstance(model, PrefError):
        return None
    added = findings_of(model, only=("fit", "chances", "sort" if study.sorts else "best"))
    return None if added.failure else replace(added, is_added=True)
