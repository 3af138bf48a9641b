"""The verdict on one difference, with its witnesses or its reason."""

import math
from collections.abc import Container, Sequence
from contextlib import suppress

import numpy as np

from prefdsl.compiler.models.linear.constraints import Constraints
from prefdsl.compiler.models.rescale.conditions import Conditions
from prefdsl.compiler.models.rescale.optimal_set import EFFORTS, OptimalSet, TooHardError
from prefdsl.compiler.models.rescale.reasons import reasons
from prefdsl.compiler.models.rescale.refits import Refit
from prefdsl.compiler.models.rescale.scaling import multipliers
from prefdsl.compiler.numerics.exact.numbers import Vector, integers
from prefdsl.ir.diagnostics import TimeLimitError
from prefdsl.ir.requests import Verdict
from prefdsl.results.comparison import Reason, Witness
from prefdsl.results.order import verdict_of

Judgement = tuple[Verdict, tuple[Witness, ...] | None, Reason | None]

_QUESTIONS_AT_FIRST = 5


class Judge:
    def __init__(self, optimal: OptimalSet, constraints: Constraints) -> None:
        self._optimal, self._constraints = optimal, constraints
        self._judged: dict[tuple[int, ...], Judgement] = {}

    def prepare(self, differences: Sequence[Vector]) -> None:
        """Settle all but the hard ones, whose turn comes when they are asked for."""
        left = list(differences)
        with suppress(TimeLimitError):
            for nodes in EFFORTS[:-1]:
                self._optimal.expect(min(len(left), _QUESTIONS_AT_FIRST * int(nodes)))
                self._at_a_glance(left)
                for done, difference in enumerate(left):
                    if _key(difference) not in self._judged:
                        self._optimal.settings.step("comparisons", done, len(left))
                        with suppress(TooHardError):
                            self.judge(difference, nodes)
                left = [difference for difference in left if _key(difference) not in self._judged]

    def _at_a_glance(self, differences: list[Vector]) -> None:
        """The strict verdicts that a whole frontier shows, with their reasons in one batch."""
        optimal = self._optimal
        if not differences or not optimal.frontier.is_complete:
            return
        rows = integers([difference.numerators for difference in differences])
        asked = optimal.system.polyhedron.alike(rows)
        signs = optimal.frontier.signs(asked, np.arange(len(optimal.frontier)))
        strict = np.flatnonzero(np.abs(signs.sum(axis=1)) == signs.shape[1])
        sides = signs[strict, 0]
        explained = reasons(self._constraints, optimal.system, rows[strict] * sides[:, None])
        for index, side, reason in zip(strict.tolist(), sides.tolist(), explained, strict=True):
            self._judged[_key(differences[index])] = _verdict({side}), None, reason

    def judge(self, difference: Vector, nodes: float = math.inf) -> Judgement:
        key = _key(difference)
        if key not in self._judged:
            self._judged[key] = self._described(difference, self._sides(difference, nodes))
        return self._judged[key]

    def _sides(self, difference: Vector, nodes: float) -> dict[int, Refit]:
        """A fit for each sign that the difference takes; 0 is left out between 1 and -1."""
        optimal = self._optimal
        side = _sign(difference, optimal.refits.unscaled)
        fits = {side: optimal.refits.unscaled}

        def reaches(wanted: int, *, strict: bool) -> bool:
            conditions = Conditions.on_sign(difference.numerators * wanted, strict=strict)
            found = optimal.find(conditions, nodes)
            if isinstance(found, np.ndarray):
                return False
            fit = optimal.refit(found)
            fits[_sign(difference, fit)] = fit
            return True

        # A proof of "never at or below" saves the one of "never below".
        if side == 0 or reaches(-side, strict=False):
            for wanted in 1, -1:
                if wanted not in fits:
                    reaches(wanted, strict=True)
        return {sign: fit for sign, fit in fits.items() if sign or len(fits) < 3}

    def _described(self, difference: Vector, fits: dict[int, Refit]) -> Judgement:
        verdict, signs = _verdict(fits), sorted(fits, reverse=True)
        if len(signs) == 2:
            return verdict, tuple(self._witness(difference, s, fits[s]) for s in signs), None
        if signs == [0]:
            return verdict, None, None
        lead = difference.numerators[None] * signs[0]
        return verdict, None, reasons(self._constraints, self._optimal.system, lead)[0]

    def _witness(self, difference: Vector, side: int, fit: Refit) -> Witness:
        row = difference.numerators
        shown = Conditions.on_sign(row * side, strict=True)
        if side == 0:
            shown = Conditions(np.vstack([row, -row]), integers([0, 0]), np.zeros(2, dtype=bool))
        fit = self._optimal.refits.milder(fit, shown)
        named = self._constraints.features.named
        return Witness(
            float(difference @ fit.point),
            named(fit.point.floats()),
            named(multipliers(fit.stretch)),
        )


def _verdict(signs: Container[int]) -> Verdict:
    return verdict_of(higher=1 in signs, lower=-1 in signs, level=0 in signs)


def _sign(difference: Vector, fit: Refit) -> int:
    product = difference.numerators @ fit.point.numerators
    return int(product > 0) - int(product < 0)


def _key(difference: Vector) -> tuple[int, ...]:
    return difference.denominator, *difference.numerators
