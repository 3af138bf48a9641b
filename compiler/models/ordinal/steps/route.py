"""The quick route where every value is a knot: a sparse linear program for each question.

Each function that is found answers for every pair that it can, and each Farkas certificate proves
every pair that it covers. The top score is one more threshold, which no point is above.
"""

from functools import cached_property

import numpy as np

from prefdsl.compiler.families.steps import StepFeatures
from prefdsl.compiler.models.finding.knowledge import Knowledge
from prefdsl.compiler.models.finding.route import Questions, Route
from prefdsl.compiler.models.ordinal.admitted import AdmittedSet
from prefdsl.compiler.models.ordinal.steps.batches import Batches
from prefdsl.compiler.models.ordinal.steps.covering import Gaps, StepWitnesses, pairs_covered
from prefdsl.compiler.statements.rows import Rows, above, stacked
from prefdsl.ir.arrays import Bools, Ints
from prefdsl.ir.statements import NONE


class StepsRoute(Route):
    lookahead = 1_000_000

    def __init__(self, known: Knowledge, admitted: AdmittedSet) -> None:
        super().__init__(known)
        features, self._admitted = admitted.system.features, admitted
        assert isinstance(features, StepFeatures)
        self._features, self._is_top = features, False
        self._has_strict_row = bool(admitted.system.rows.strict.any())
        # Far pairs go first here, so chains of statements cannot wait to be derived.
        known.closure.close_through(known.linked)

    @property
    def batch_size(self) -> int:
        return self._programs.batches.size

    def begin(self, questions: Questions, round_: int) -> None:
        self._is_top = self.known.is_top(questions.lower)

    def order(self, questions: Questions, until: int | None) -> Ints:
        features, knots = self._programs.features, self._programs.knots
        merits = knots @ (features.chain_signs / (features.lengths + 1))
        # A function that reverses a far pair reverses many near ones.
        order = np.argsort(merits[questions.upper] - merits[questions.lower], kind="stable")
        if self._is_top:
            order = order[np.argsort(self._own_rows[questions.upper[order]] == NONE, kind="stable")]
        elif not self._admitted.system.step_solver:
            # With few steps most pairs end in a proof, and far ones first would imply little.
            order = np.random.default_rng(0).permutation(order)
        return order if self._has_strict_row else order[~self._is_tie(questions.take(order))]

    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        """A lead takes fewer pivots than a tie, so a tie is tried once a lead is ruled out."""
        programs, is_tie = self._programs, self._is_tie(batch)
        waived = self._own_rows[batch.upper] if self._is_top else np.full(len(batch), NONE)
        nodes, closure = programs.nodes, self.known.closure
        solved = programs.batches.solve(nodes[batch.upper], nodes[batch.lower], is_tie, waived)
        for rows, multipliers, unit in solved.certificates:
            gains = programs.features.step_gains(rows, multipliers)
            upper, lower = pairs_covered(programs.features, programs.knots, gains, unit)
            closure.add(upper, lower, strict=bool(multipliers[rows.strict].any()))
        # Without a strict row, the program for a tie may give the zero function.
        is_met = solved.is_met & (self._has_strict_row | ~is_tie)
        if (kept := is_met & (waived == NONE)).any():
            marginals, exact = solved.marginals[:, kept], solved.exact and solved.exact.take(kept)
            self.known.pool.add(StepWitnesses(programs.gaps, marginals, is_tie[kept], exact))
        if self._is_top:
            self._own_rows[batch.upper[~solved.is_early]] = NONE
        return is_met, solved.is_early | (self._has_strict_row & ~is_tie & self._is_tie(batch))

    def _is_tie(self, questions: Questions) -> Bools:
        """Where a tie is the most that can be had."""
        is_tie = self.known.closure.derive(questions.lower, questions.upper, strict=False)
        return is_tie & (self._own_rows[questions.upper] == NONE) if self._is_top else is_tie

    @property
    def _programs(self) -> "_Programs":
        return self._under_top if self._is_top else self._plain

    @cached_property
    def _plain(self) -> "_Programs":
        return _Programs(
            self._features, self._admitted.system.rows, self._admitted.nodes, self._admitted
        )

    @cached_property
    def _under_top(self) -> "_Programs":
        features = self._features.with_thresholds(1)
        top = len(features.knots) - 1
        rows = stacked(self._admitted.system.rows, above(top, self.known.front, strict=False))
        return _Programs(features, rows, np.append(self._admitted.nodes, top), self._admitted)

    @cached_property
    def _own_rows(self) -> Ints:
        """The row that keeps each point under the top score, until it has been waived once.

        Most winners can pass a bar that only the others are under, which is quicker than a tie.
        """
        rows, front = np.full(self.known.count, NONE), self.known.front
        rows[front] = len(self._admitted.system.rows) + np.arange(len(front))
        return rows


class _Programs:
    def __init__(
        self, features: StepFeatures, rows: Rows, nodes: Ints, admitted: AdmittedSet
    ) -> None:
        self.features, self.nodes, self.knots = features, nodes, features.knots[nodes]
        self.gaps = Gaps(features, rows, self.knots)
        self.batches = Batches(features, rows, admitted.settings)
