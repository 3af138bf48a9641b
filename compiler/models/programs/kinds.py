"""What each model kind compiles to. Its `program.py` implements one of the two classes here.

Programs are built from the statements. They take no tolerance or answer from a model's own methods,
so a solver that solves them checks those methods.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, dense, each
from prefdsl.compiler.backends.solution import solver_failure
from prefdsl.compiler.families.features import Family
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.programs.formulation import Formulation
from prefdsl.ir.arrays import Floats
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.points import Points

Solve = Callable[[Program], Floats | None]
"""Gives a verified optimum, or None if there is no feasible point. Doubt raises UncertainError."""


@dataclass(frozen=True, eq=False)
class Ranges:
    names: list[str]
    ends: Floats
    """A row for each weight: its least and greatest value, infinite where it has none."""
    error: Floats | float
    """A bound on the error of each weight."""
    is_inner: bool = False
    """The ends are reached, but the true ones may lie further out."""

    def joined(self, other: "Ranges") -> "Ranges":
        """Those of the union of two sets."""
        (lows, highs), error = (
            np.array([self.ends, other.ends]).T,
            np.maximum(self.error, other.error),
        )
        return replace(
            self, ends=np.column_stack([lows.min(axis=1), highs.max(axis=1)]), error=error
        )

    def bounds(self) -> Floats:
        """A lower and an upper bound on each true end."""
        error = np.reshape(self.error, (-1, 1))
        low, high = self.ends - error, self.ends + error
        if self.is_inner:
            low[:, 0], high[:, 1] = -np.inf, np.inf
        return np.array([low, high])


@dataclass(frozen=True, eq=False)
class Estimate:
    """A solver's optimum, read as a function."""

    scores: Callable[[Points], Floats]
    weights: dict[str, float]
    thresholds: Floats
    spread: float
    """From the worst score that the criteria's ranges allow to the best."""
    optima: dict[str, float] = field(default_factory=dict)
    """The objective's value, by the field of the answer to `fit` that holds it."""


class Programs(ABC):
    def __init__(self, model: Model, solve: Solve) -> None:
        self.model, self._solve = model, solve
        self.title = f"{model.declaration.kind} model {model.declaration.name}"

    @property
    @abstractmethod
    def family(self) -> Family:
        """The functions among which the statements may conflict."""

    @abstractmethod
    def whole(self) -> Program:
        """The model itself, as it is exported."""

    def ranges(self) -> Ranges | None:
        return None

    def limitation(self) -> str | None:
        """Why a solver's digits may not be enough for these programs, if that is known."""
        return None

    def optimum(self, program: Program) -> Floats:
        """Of a program that has one."""
        if (values := self._solve(program)) is None:
            raise solver_failure(
                self.model.settings.solver, "it found no function, though one exists"
            )
        return values

    def optimal_value(self, program: Program) -> float:
        return program.objective(self.optimum(program))

    def extreme(self, program: Program, row: Floats) -> Floats:
        """A feasible point at which a bounded sum of the first variables is least."""
        cost = np.pad(row, (0, len(program.cost) - len(row)))
        return self.optimum(replace(program, cost=cost, maximise=False, quadratic=None))


class SetPrograms(Programs):
    """Of a set of functions whose statements are consistent."""

    model: FunctionSet

    @abstractmethod
    def formulation(self, points: Points) -> Formulation: ...

    @abstractmethod
    def comparison(self, operands: Points) -> Program:
        """One program that shows whether the left side is always better, as it is exported."""


class FitPrograms(Programs):
    """Of a model with one function."""

    @abstractmethod
    def estimates(self) -> list[Estimate]:
        """The optimum. Where it is flat, also that of a nearby program, to show how flat."""

    @abstractmethod
    def scoring(self, points: Points) -> Program:
        """The program whose optimum is the function, with a variable for each point's score."""


def programs_of(model: Model, solve: Solve) -> Programs:
    kind = model.declaration.kind
    if not (name := MODEL_KINDS[kind].programs):
        message = f"a `{kind}` model compiles to no program"
        hint = "use a model that is solved, such as `uta`; `save` writes the function of `bayes`"
        raise InputError(Diagnostic("no-single-program", message, model.declaration.span, hint))
    programs: Programs = pkgutil.resolve_name(name)(model, solve)
    return programs


def with_scores(program: Program, points: Points, rows: Floats) -> Program:
    """`rows` give the scores from the first variables."""
    builder, count = ProgramBuilder.extending(program), len(points)
    builder.comments.append("The query is answered by the variables `score` at the optimum.")
    scores = builder.variables("score", count, lambda: points.names)
    terms = dense(rows, np.arange(rows.shape[1])), each(scores, -1)
    builder.constraints("score_is", count, lambda: points.names, *terms, lower=0, upper=0)
    built, width = builder.build(), len(program.cost) + count
    return replace(built, quadratic=program.quadratic and program.quadratic.padded(width, width))
