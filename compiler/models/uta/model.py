"""The `uta` model: one fitted additive function."""

from dataclasses import replace
from functools import cached_property
from typing import NoReturn, cast

import numpy as np

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.conflicts.cycles import refuse_cycles
from prefdsl.compiler.models.robust.model import RobustModel
from prefdsl.compiler.models.uta.additive import AdditiveModel, fit_fields
from prefdsl.compiler.models.uta.classic.fit import Classic, ClassicFit
from prefdsl.compiler.models.uta.classic.weight_ranges import weight_ranges
from prefdsl.compiler.models.uta.notes import shape_notes, weight_notes
from prefdsl.compiler.models.uta.optimum import numerical_doubt
from prefdsl.compiler.models.uta.predict.fit import Prediction, fit_to_predict, predicting_function
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import TrainingSet, training_set
from prefdsl.compiler.models.uta.warnings import fit_warnings
from prefdsl.compiler.statements.lowering import lowered
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Direction
from prefdsl.ir.diagnostics import Diagnostic, InputError, UncertainError
from prefdsl.ir.requests import Query, Shape
from prefdsl.ir.statements import NONE
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import AdditiveFit, WeightRanges

_NO_RANGES = (
    "objective predict has one optimum and so no ranges; "
    "a `robust` model gives those of all the functions that agree with the statements"
)
_KINDEST = (
    "here each statement takes the values of unknown cells that are kindest to it; the fit takes "
    "their means, and may miss more"
)


class UtaModel(AdditiveModel):
    pickled = ("_fitted",)

    @property
    def function(self) -> AdditiveFunction:
        return self._fitted.function

    @property
    def space(self) -> Space:
        return self._fitted.space

    @cached_property
    def training(self) -> TrainingSet:
        training = training_set(self.spec)
        if not (len(training.stated) or training.has_rules):
            message = f"model {self.declaration.name} has no statement to learn from"
            hint = "add a line such as `prefer A > B`, `assign A to CLASS` or `weight price = 40%`"
            raise InputError(Diagnostic("nothing-to-fit", message, self.declaration.span, hint))
        return training

    @cached_property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return fit_warnings(self.training, self.function, self._scores, self.declaration.span)

    @property
    def has_examples(self) -> bool:
        return bool(self.training.classes)

    def fit(self, *, ranges: bool) -> AdditiveFit:
        fields = fit_fields(self.function, self.training, self._scores)
        if isinstance(self._fitted, ClassicFit):
            fields["error"] = self._fitted.error
        found, notes = self._ranges if ranges else (None, None)
        return AdditiveFit(
            **fields,
            ranges=found,
            objective=self.declaration.objective,
            epsilon=None if self._predicts else self.classic.epsilon,
            notes=notes,
        )

    def program(self, query: Query | None = None) -> Program:
        objective = self.declaration.objective
        title = f"model {self.declaration.name}: uta with objective {objective}"
        comments = [
            "A value is the sum of the increments, each times a spline that climbs from 0 to 1.",
            "A class's threshold is the sum of the threshold steps up to that class.",
        ]
        if any(criterion.direction is Direction.FREE for criterion in self.spec.criteria):
            comments.append("A free criterion has B-spline coefficients in place of increments.")
        if not self._predicts:
            comments.append("This is the first stage; prefdsl then picks one of its optima.")
            return self.classic.program(title, *comments)
        comments.append("Divide the solution by its total weight for scores from 0 to 1.")
        return cast(Prediction, self._fitted).quadratic.program(title, *comments)

    def function_at(self, values: Floats) -> AdditiveFunction:
        """The way back from a solution of `program`."""
        if self._predicts:
            return predicting_function(self.space, values)
        return self.classic.space.function(values)

    def annotate(self, answer: Answer) -> Answer:
        if "_fitted" not in vars(self) or isinstance(answer, Conflicts):
            return answer
        notes = (*self._notes, *(answer.notes or ()))
        return replace(answer, notes=notes, _warnings=(*self.warnings, *answer.warnings))

    def conflicts(self) -> Conflicts:
        found = self.robust().conflicts()
        if not self._judges_intervals:
            return found
        return replace(found, notes=(*(found.notes or ()), _KINDEST))

    def refitted(self, training: TrainingSet) -> AdditiveFunction:
        """The whole fit again, choice of shape included, on part of the training set."""
        if self._predicts:
            return fit_to_predict(training, self._given_shapes, self.settings).function
        fitted = Classic(training, self.declaration, self.settings).fit()
        return (fitted or self._explain()).function

    @property
    def _predicts(self) -> bool:
        return bool(self.declaration.objective == "predict")

    @property
    def _judges_intervals(self) -> bool:
        named = self.spec.statements.points
        return bool(self.spec.points.is_unknown[named[named != NONE]].any())

    @property
    def _given_shapes(self) -> tuple[Shape, ...]:
        return self.declaration.shapes or (Shape(),) * len(self.spec.criteria)

    @cached_property
    def classic(self) -> Classic:
        stated = self.training.stated
        if self.training.depth is None or not (stated.has_margin | stated.tie).all():
            refuse_cycles(self.spec)
        return Classic(self.training, self.declaration, self.settings)

    @cached_property
    def _fitted(self) -> Prediction | ClassicFit:
        fitted: Prediction | ClassicFit
        if self._predicts:
            fitted = fit_to_predict(self.training, self._given_shapes, self.settings)
        else:
            fitted = self.classic.fit() or self._explain()
        if fault := fitted.function.fault():
            raise numerical_doubt(fault)
        if rules := fitted.space.rules:
            weights = np.array(list(fitted.function.weights().values()))[self.training.columns]
            for rule in rules.broken_by(weights).tolist():
                raise numerical_doubt(f"it breaks the rule `{self.spec.statement_text(rule)}`")
        return fitted

    @cached_property
    def _scores(self) -> Floats:
        return self.function.scores(self.spec.points)

    @cached_property
    def _notes(self) -> tuple[str, ...]:
        fitted = self._fitted
        return (*fitted.notes, *shape_notes(fitted.space), *weight_notes(fitted.function))

    @cached_property
    def _ranges(self) -> tuple[WeightRanges | None, tuple[str, ...] | None]:
        """With their notes."""
        if not isinstance(self._fitted, ClassicFit):
            return None, (_NO_RANGES,)
        ranges, loose = weight_ranges(self.classic, self._fitted)
        note = (
            f"the ranges of {', '.join(loose)} hold every optimal fit but may be wider than that "
            "needs, as the peaks of free criteria can lie in too many ways"
        )
        return ranges, (note,) if loose else None

    def robust(self) -> RobustModel:
        """All functions of this shape; any monotone function where `predict` would choose one."""
        shapes = self._given_shapes
        if not self._predicts and len(statement_rows(self.spec)):
            splines = Space.of(self.training, shapes).splines_in_spec_order()
            shapes = tuple(one.shape(given) for one, given in zip(splines, shapes, strict=True))
        declaration = replace(self.declaration, kind="robust", shapes=shapes)
        return RobustModel(lowered(self.spec, kindest=True), declaration, self.settings)

    def _explain(self) -> NoReturn:
        _ = self.robust().kept
        message = f"no certain fit: the widest gap is below {TIE:g}, at which scores count as tied"
        hint = "spread skewed values out, as logarithms do, or use `objective = error`"
        if self._judges_intervals:
            message = "no fit: the statements leave no gap with each unknown cell at its mean"
            hint = "narrow those cells, or use `objective = error`, whose fit lists what gives way"
        raise UncertainError(Diagnostic("fit-uncertain", message, self.declaration.span, hint))
