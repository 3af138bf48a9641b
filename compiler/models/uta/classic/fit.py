"""The optimum of the first stage, then the one smoothest function that attains it.

The second stage adds a faint, strictly convex term to the first stage's cost. For a linear program
that picks exactly the least of the optima, once the term is faint enough; it is made fainter
until the cost shows that it did. It runs on the built-in method whichever solver found the
optimum, since general solvers stop long before so faint a term has had its say.
"""

import math
from dataclasses import replace

import numpy as np

from prefdsl.compiler.backends.interior.penalty import Penalty
from prefdsl.compiler.backends.solvers.choice import AUTO
from prefdsl.compiler.models.uta.classic.first_stage import first_stage
from prefdsl.compiler.models.uta.classic.peaks import normalisation
from prefdsl.compiler.models.uta.evidence import Evidence
from prefdsl.compiler.models.uta.optimum import (
    Optimum,
    interior_optimum,
    numerical_doubt,
    solver_optimum,
)
from prefdsl.compiler.models.uta.space import Fitted, Space
from prefdsl.compiler.settings import Settings
from prefdsl.ir.requests import ModelDeclaration

_EPSILON = 1e-3
_CHAIN_SHARE = 0.1
"""By default, the gaps that the longest ranking asks for take no more of the scale than this."""

ROOM = 1e-7
"""The share by which a cost may pass the optimum; with none, rounding can leave no fit at all."""
_NOTHING = 1e-7
_RELATIVE_EXCESS = 3e-5
_AGREEMENT = 5e-5
_MANY_PIECES = 32
"""With more, an optimum can be so rough that the first weight is never faint enough."""

_MEANINGS = {
    "error": "the least sum of errors up and down (UTASTAR, UTADIS)",
    "single_error": "the least sum of upward errors (UTA)",
    "gap": "the widest smallest gap of a strict statement",
}


class Classic:
    def __init__(self, evidence: Evidence, declaration: ModelDeclaration, settings: Settings):
        self.settings = settings
        self.objective = declaration.objective
        self.space = Space.of(evidence, declaration.shapes)
        self.notes = [f"objective {self.objective}: {_MEANINGS[self.objective]}"]
        self.epsilon = None if self.objective == "gap" else declaration.epsilon
        if self.objective != "gap" and self.epsilon is None:
            self.epsilon = min(_EPSILON, _CHAIN_SHARE / (evidence.depth or 1))
            self.notes.append(f"epsilon = {self.epsilon:.3g} by default")
        self.stage = first_stage(self.space, self.objective, self.epsilon or 0.0)
        unit = self.stage.total
        # Widening a gap between alternatives fills the bounds on the spans by itself.
        widens = self.objective == "gap" and evidence.stated.separates
        self.has_peaks = self.space.has_free and not widens
        if self.has_peaks:
            unit = normalisation(self.space, self.stage, settings)
        self.problem = self.stage.normalised(unit)

    def fit(self) -> Fitted | None:
        """None if no function of this shape can meet the statements."""
        first = self._first()
        if first is None or (self.objective == "gap" and -first.value <= _NOTHING / 100):
            return None
        second = self._second(first)
        error = 0.0 if self.objective == "gap" else second.value / self.space.span(second.x)
        notes = (*self.notes, "of all optimal fits, the one nearest to equal straight lines")
        function = self.space.function(second.x)
        return Fitted(self.space, function, self.problem, notes, second.x, round(error, 10))

    def level(self, fitted: Fitted) -> float:
        """The cost up to which a fit counts as optimal."""
        cost = float(self.problem.cost @ fitted.x + (fitted.error or 0.0))
        return cost + ROOM * abs(cost) + 1e-9

    def _first(self) -> Optimum | None:
        """The built-in optimum, held against that of a named solver.

        A solver's last digits must not steer the second stage: where the optimum is flat, they
        would decide between fits that lie far apart.
        """
        scale = 1e-5 if self.objective == "gap" else 1e-3
        own = interior_optimum(self.problem, self.settings, scale=scale, precision=1e-6)
        if own and self.settings.solver == AUTO:
            return own
        found = solver_optimum(self.problem, self.settings)
        if not (own and found):
            return found
        if not math.isclose(own.value, found.value, rel_tol=_AGREEMENT, abs_tol=_NOTHING):
            values = f"{abs(found.value):.7g} and {abs(own.value):.7g}"
            raise numerical_doubt(f"{self.settings.solver} and the built-in method find {values}")
        return own

    def _second(self, first: Optimum) -> Optimum:
        size = abs(first.value)
        is_zero = size <= _NOTHING and self.objective != "gap"
        # A power of 2, so that optima that differ only by rounding lead to the very same problem.
        # The seventh keeps round optima such as 0.25 away from the steps.
        weight = 2.0**-10 if is_zero else 2.0 ** (math.floor(math.log2(size) + 1 / 7) - 12)
        if max(spline.pieces for spline in self.space.basis.splines) > _MANY_PIECES:
            weight /= 32
        starts = [None] if is_zero or not first.restart else [first.restart, None]
        tie_break = self._tie_break()
        excess = _NOTHING if is_zero else _RELATIVE_EXCESS * size + _NOTHING / 50
        for _ in range(4):
            problem = replace(self.problem, hessian=tie_break * weight)
            attempts = (
                interior_optimum(problem, self.settings, scale=weight * 1e3, start=start)
                for start in starts
            )
            found = next(filter(None, attempts), None)
            if found and found.value <= first.value + excess:
                return found
            weight /= 32
        raise numerical_doubt("the optimum could not be reached again while choosing among optima")

    def _tie_break(self) -> Penalty:
        size = len(self.problem.lower)
        others = np.arange(self.space.size, size)
        plain = Penalty.of_terms(size, (others, others, 1.0))
        return self.space.roughness() + plain + self.space.unevenness(self.stage.total)
