"""A conflict in the user's words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from prefdsl.compiler.statements.content import in_source_order, quotes
from prefdsl.ir.arrays import Ints
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import ConflictError, Diagnostic, Label
from prefdsl.ir.spec import Quote, Spec, declaration_of
from prefdsl.ir.statements import NONE


@dataclass(frozen=True, eq=False)
class Explanation:
    spec: Spec
    statements: Ints
    criteria: tuple[Criterion, ...]
    """Those whose directions or curvatures take part."""
    cause: Literal["cycle", "direction", "shape", "rules"]
    text: str

    @staticmethod
    def of_cycle(spec: Spec, statements: Ints) -> "Explanation":
        text = "these statements form a cycle, so no function can agree with them all"
        if len(statements) == 1:
            text = "this statement puts something above itself"
        points = np.setdiff1d(spec.statements.points[statements], [NONE])
        named = points[points < len(spec.points.names)].tolist()
        twins: dict[tuple[object, ...], list[str]] = {}
        for point in sorted(named, key=spec.points.names.__getitem__):
            twins.setdefault(tuple(spec.points.exact(point)), []).append(spec.points.names[point])
        for names in twins.values():
            if len(names) > 1:
                text += f"; {' and '.join(names)} have the same values"
        return Explanation(spec, statements, (), "cycle", text)

    @property
    def quotes(self) -> tuple[Quote, ...]:
        return quotes(self.spec, self.statements)

    @property
    def directions(self) -> tuple[Quote, ...]:
        return tuple(map(declaration_of, self.criteria))


def conflict_error(explanation: Explanation, hint: str) -> ConflictError:
    spec = explanation.spec
    labels = [
        Label(spec.statements.span(statement), spec.quote(statement).in_full)
        for statement in in_source_order(spec, explanation.statements)
    ]
    labels = list(dict.fromkeys(labels))
    message = f"{explanation.text}: {_listed([label.message for label in labels])}"
    labels += [Label(each.span, declaration_of(each).text) for each in explanation.criteria]
    code = f"conflict-{explanation.cause}"
    return ConflictError(Diagnostic(code, message, labels[0].span, hint, tuple(labels)))


def _listed(texts: list[str], most: int = 4) -> str:
    more = f"; and {len(texts) - most} more" if len(texts) > most else ""
    return "; ".join(texts[:most]) + more
