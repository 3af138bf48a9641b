"""What `uta` and `bayes` share: each speaks for one additive function."""

from abc import abstractmethod
from typing import Any

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.models.uta.agreement import broken, row_values, tally
from prefdsl.compiler.models.uta.training import TrainingSet, without_rules
from prefdsl.compiler.statements.operands import operand_signs
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.points import Points


class AdditiveModel(SingleFunction):
    @property
    @abstractmethod
    def function(self) -> AdditiveFunction: ...

    @property
    @abstractmethod
    def has_examples(self) -> bool: ...

    def contributions(self, points: Points) -> Floats:
        return self.function.contributions(points)

    def ranks(self, points: Points) -> Ints:
        return self.function.ranks(points)

    def thresholds(self) -> dict[str, float]:
        self.require_examples()
        return self.function.thresholds()

    def classes(self, points: Points) -> Ints:
        self.require_examples()
        return self.function.classes(points)

    def lead(self, operands: Points) -> tuple[float, Floats]:
        parts = np.array(operand_signs(operands)) @ self.contributions(operands)
        return float(parts.sum()) if abs(parts.sum()) > TIE else 0.0, parts

    def require_examples(self) -> None:
        if self.spec.classes and not self.has_examples:
            message = "no example shows where the classes begin"
            hint = "add examples, such as `assign A to CLASS`"
            raise InputError(Diagnostic("no-examples", message, self.declaration.span, hint))


def fit_fields(function: AdditiveFunction, training: TrainingSet, scores: Floats) -> dict[str, Any]:
    """Those of an `AdditiveFit` that the function gives. `scores` are of the spec's points."""
    spec = without_rules(training.spec)
    rows = statement_rows(spec)
    values = row_values(rows, scores, function.cuts)
    is_broken = broken(rows, values)
    violated = np.flatnonzero(np.bincount(rows.statement[is_broken]))
    misses = np.zeros(len(spec.statements))
    np.maximum.at(misses, rows.statement[is_broken], np.abs(values[is_broken]))
    quoted = zip(spec.quotes(violated), misses[violated].tolist(), strict=True)
    missed = sorted(quoted, key=lambda pair: (pair[0].file, pair[0].line))
    counts = tally(training, scores[training.source], function.cuts)
    return {
        "weights": function.weights(),
        "thresholds": function.thresholds() or None,
        "error": float(np.abs(values[is_broken]).sum()),
        "gap": float(values[rows.strict].min()) if rows.strict.any() else None,
        "violated": tuple(quote for quote, _ in missed),
        "missed_by": tuple(miss for _, miss in missed),
        "marginals": function.shown_marginals(),
        "kendall_tau": counts.kendall_tau,
        "accuracy": counts.accuracy,
    }
