"""`conflicts = drop` for a set of functions: the union of one consistent model for each repair.

A function of any part shows that something can happen. That it cannot takes every part, or the
hull: the convex model without any statement that some repair drops, which holds them all.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from prefdsl.compiler.models.base import compile_model
from prefdsl.compiler.models.comparing import Lead
from prefdsl.compiler.models.cone.model import ConeModel
from prefdsl.compiler.models.conflicts.consistency import Consistency
from prefdsl.compiler.models.function_set import (
    NO,
    UNKNOWN,
    YES,
    Answers,
    Found,
    FunctionSet,
    Refuted,
)
from prefdsl.compiler.models.ordinal.model import OrdinalModel
from prefdsl.compiler.settings import Settings
from prefdsl.compiler.statements.rows import Rows
from prefdsl.compiler.statements.thresholds import has_margin
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import UncertainError
from prefdsl.ir.points import Points
from prefdsl.ir.requests import ModelDeclaration
from prefdsl.ir.spec import Spec
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Admission
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import Fit

_MOST_SAMPLED = 12


class RepairedSet(FunctionSet):
    def __init__(self, spec: Spec, declaration: ModelDeclaration, settings: Settings) -> None:
        super().__init__(spec, declaration, settings)
        self.rests_on = self._model(spec, declaration.kind).rests_on

    @cached_property
    def consistency(self) -> Consistency:
        return cast(OrdinalModel, self._model(self.spec, self._convex_kind)).consistency

    @cached_property
    def parts(self) -> tuple[FunctionSet, ...]:
        repairs = self.consistency.repairs
        if not repairs.are_smallest:
            return ()
        specs = [self.consistency.without(repair) for repair in repairs.found]
        # Where a repair leaves no margin to maximise, nothing narrows the functions down.
        learns = [len(specs) == 1 or has_margin(spec) for spec in specs]
        return tuple(
            self._model(
                spec, self.declaration.kind if own or not any(learns) else self._convex_kind
            )
            for spec, own in zip(specs, learns, strict=True)
        )

    @property
    def has_all_parts(self) -> bool:
        return self.consistency.repairs.are_all

    @cached_property
    def hull(self) -> FunctionSet | None:
        consistency, repairs = self.consistency, self.consistency.repairs
        if repairs.are_all and len(repairs.found) == 1:
            return None
        everything = np.arange(consistency.content.droppable)
        dropped = repairs.suspects if repairs.hold_every_suspect else everything
        return self._model(consistency.without(dropped), self._convex_kind)

    @property
    def kept(self) -> Spec:
        return (self.hull or self.parts[0]).kept

    @cached_property
    def best_guess(self) -> FunctionSet:
        """Consistent, though it may drop more than is needed."""
        spec = self.consistency.without(self.consistency.repairs.found[0])
        return self._model(spec, self.declaration.kind)

    def find(self, points: Points, conditions: Rows) -> Found | Refuted:
        cores: list[Ints] = []
        for model in self._in_turn():
            outcome = model.find(points, conditions)
            if isinstance(outcome, Refuted if model is self.hull else Found):
                return outcome
            cores += [outcome.core] if isinstance(outcome, Refuted) else []
        return Refuted(np.unique(np.concatenate(cores)))

    def find_lead(self, operands: Points, side: int, *, strict: bool) -> Lead | None:
        for model in self._in_turn():
            lead = model.find_lead(operands, side, strict=strict)
            if (lead is None) == (model is self.hull):
                return lead
        return None

    def find_many(
        self,
        points: Points,
        upper: ArrayLike,
        lower: ArrayLike,
        *,
        strict: bool,
        until: int | None = None,
        thresholds: bool = False,
    ) -> Answers:
        uppers, lowers = np.broadcast_arrays(upper, lower)
        answers = np.full(uppers.shape, NO, dtype=np.int8)
        is_open = np.ones(uppers.shape, dtype=bool)
        try:
            if self.hull is None:
                asked = points, upper, lower
                return self.parts[0].find_many(
                    *asked, strict=strict, until=until, thresholds=thresholds
                )
            for model in self._in_turn():
                asked = points, uppers[is_open], lowers[is_open]
                own = np.full(uppers.shape, UNKNOWN, dtype=np.int8)
                own[is_open] = model.find_many(*asked, strict=strict, thresholds=thresholds)
                if model is self.hull:
                    answers[own == NO] = NO
                    is_open &= own != NO
                else:
                    np.maximum(answers, own, out=answers, where=is_open)
                    is_open &= own != YES
                if not is_open.any():
                    break
        except UncertainError:
            answers[is_open] = UNKNOWN
        return answers

    def sample(self, points: Points) -> Floats:
        """As many functions from each of some repairs, however wide their sets."""
        parts = self.parts[:: len(self.parts) // _MOST_SAMPLED + 1] or (self.best_guess,)
        samples = [part.sample(points) for part in parts]
        each = max(map(len, samples)) // len(samples) + 1
        return np.vstack([own[np.arange(each) * len(own) // each] for own in samples])

    def fit(self, *, ranges: bool) -> Fit:
        first, *others = (part.fit(ranges=ranges) for part in self.every_part())
        if not others:
            return first
        notes = tuple(dict.fromkeys(note for fit in (first, *others) for note in fit.notes or ()))
        every = [fit.ranges for fit in (first, *others) if fit.ranges]
        spans = None
        if len(every) > len(others):
            spans = {name: _spanning([own[name] for own in every]) for name in every[0]}
        if first.unique is None:
            return Fit(weights=first.weights, ranges=spans, notes=notes or None)
        return Fit(unique=False, ranges=spans, notes=notes or None)

    def admits(self, weights: tuple[Fraction, ...]) -> Admission:
        answers = [cast(ConeModel, part).admits(weights) for part in self.parts]
        if not any(answer.admitted for answer in answers):
            self.every_part()
        return max(answers, key=lambda answer: answer.admitted)

    def conflicts(self) -> Conflicts:
        return self.consistency.report()

    def annotate(self, answer: Answer) -> Answer:
        if "parts" in vars(self) and self.has_all_parts:
            own = [part.annotate(answer).notes or () for part in self.parts]
            notes = tuple(note for note in own[0] if all(note in others for others in own))
            answer = replace(answer, notes=notes or None)
        return self.consistency.annotate(answer, None, "and the answer allows for each of them")

    @property
    def _convex_kind(self) -> str:
        return "cone" if MODEL_KINDS[self.declaration.kind].linear else self.declaration.kind

    def _model(self, spec: Spec, kind: str) -> FunctionSet:
        declaration = replace(self.declaration, kind=kind).with_options(conflicts="refuse")
        return cast(FunctionSet, compile_model(spec, declaration, self.settings))

    def every_part(self) -> tuple[FunctionSet, ...]:
        if not self.has_all_parts:
            raise self.consistency.doubt()
        return self.parts

    def _in_turn(self) -> Iterator[FunctionSet]:
        """One part settles most of what can happen, and the hull most of what cannot."""
        yield from self.parts[:1]
        if self.hull:
            yield self.hull
        yield from self.parts[1:]
        self.every_part()


def _spanning(ranges: list[tuple[float | None, float | None]]) -> tuple[float | None, float | None]:
    lows, highs = zip(*ranges, strict=True)
    return None if None in lows else min(lows), None if None in highs else max(highs)
