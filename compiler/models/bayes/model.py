"""The `bayes` model: it speaks for its mean function, and adds probabilities from its draws."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.function import TIE, AdditiveFunction
from prefdsl.compiler.models.bayes.beliefs import LEVEL, Beliefs, interval_of
from prefdsl.compiler.models.bayes.posterior import Posterior
from prefdsl.compiler.models.distribution.draws import Distribution, Draws
from prefdsl.compiler.models.robust.model import RobustModel
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.models.uta.agreement import broken, row_values, tally
from prefdsl.compiler.models.uta.notes import shape_notes
from prefdsl.compiler.models.uta.optimum import numerical_doubt
from prefdsl.compiler.models.uta.training import training_set, without_rules
from prefdsl.compiler.statements.lowering import lowered
from prefdsl.compiler.statements.operands import operand_signs
from prefdsl.compiler.statements.rows import statement_rows
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Points
from prefdsl.ir.diagnostics import Diagnostic, InputError, UncertainError
from prefdsl.ir.requests import Shape
from prefdsl.ir.statements import NONE
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.posterior import PosteriorFit

_NOTE = (
    "scores are those of the mean function; any statement may be a slip; "
    f"each interval has a probability of {LEVEL:.0%}"
)


class BayesModel(SingleFunction, Distribution):
    """Compiled with several people, it speaks for a new one, and `of_group` for each of them."""

    pickled = ("_outcome", "_pool", "_person")
    _pool: "BayesModel | None" = None
    _person = NONE

    def of_group(self, group: int) -> "BayesModel":
        # All people share the ranges, on which their common shapes stand.
        spec = replace(self.spec.of_group(group), criteria=self.spec.criteria)
        model = BayesModel(spec, self.declaration, self.settings)
        model._pool, model._person = self, group
        return model

    @property
    def posterior(self) -> Posterior:
        outcome = (self._pool or self)._outcome
        if isinstance(outcome, Diagnostic):
            raise UncertainError(outcome)
        return outcome

    @property
    def beliefs(self) -> Beliefs:
        return self.posterior.beliefs(self._person, self.settings)

    @cached_property
    def function(self) -> AdditiveFunction:
        function = self.posterior.space.function(self.beliefs.mean)
        if fault := function.fault():
            raise numerical_doubt(fault)
        return function

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self.posterior.warnings(self.declaration.span, self.settings)

    def contributions(self, points: Points) -> Floats:
        return self.function.contributions(points)

    def ranks(self, points: Points) -> Ints:
        return self.function.ranks(points)

    def thresholds(self) -> dict[str, float]:
        return self._sorter.thresholds()

    def classes(self, points: Points) -> Ints:
        return self._sorter.classes(points)

    def lead(self, operands: Points) -> tuple[float, Floats]:
        parts = np.array(operand_signs(operands)) @ self.contributions(operands)
        return float(parts.sum()) if abs(parts.sum()) > TIE else 0.0, parts

    def interval(self, quantity: Callable[[Floats], Floats]) -> tuple[float, float]:
        return interval_of(quantity(self.beliefs.weights.T))

    def class_probabilities(self, points: Points, group: Ints | None = None) -> Floats:
        """[point, class]: that a person would put it there, slips included.

        `group` has each point's person, or NONE for the one that this model speaks for.
        """
        self._need_classes()
        found = np.empty((len(points), len(self.spec.classes)))
        for rows, beliefs, features in self._by_person(points, group):
            found[rows] = beliefs.class_probabilities(features)
        return found

    def choice_probabilities(self, points: Points, task: Ints, group: Ints | None = None) -> Floats:
        """For each point, that its person would choose it from the points of its task."""
        found = np.empty(len(points))
        for rows, beliefs, features in self._by_person(points, group):
            found[rows] = beliefs.choice_probabilities(features, task[rows])
        return found

    def draws(self, points: Points) -> Iterator[Draws]:
        """A cell that is not known has the marginal's mean."""
        features = self.posterior.reader.features(points)
        for beliefs in self.posterior.further(self._person, self.settings):
            yield beliefs.draws(features)

    @property
    def cases(self) -> str:
        return "Each case is a value function drawn from the posterior distribution of `bayes`."

    def fit(self, *, ranges: bool) -> PosteriorFit:
        function, beliefs, spec = self.function, self.beliefs, without_rules(self.spec)
        if spec.groups:
            spec = spec.keeping(spec.statements.group == NONE)
        rows, scores, training = (
            statement_rows(spec),
            function.scores(spec.points),
            training_set(spec),
        )
        values = row_values(rows, scores, function.cuts)
        is_broken = broken(rows, values)
        violated = np.flatnonzero(np.bincount(rows.statement[is_broken])).tolist()
        counts = tally(training, scores[training.source], function.cuts)
        names = [criterion.name for criterion in spec.criteria]
        return PosteriorFit(
            weights=dict(zip(names, beliefs.weights.mean(axis=1).tolist(), strict=True)),
            ranges=dict(zip(names, map(interval_of, beliefs.weights), strict=True)),
            thresholds=function.thresholds() or None,
            objective="bayes",
            error=float(np.abs(values[is_broken]).sum()),
            gap=float(values[rows.strict].min()) if rows.strict.any() else None,
            violated=tuple(sorted(map(spec.quote, violated), key=lambda q: (q.file, q.line))),
            marginals=function.shown_marginals(),
            kendall_tau=counts.kendall_tau,
            accuracy=counts.accuracy,
            level=LEVEL,
            consistency=float(np.median(beliefs.scale)),
            population=self.posterior.people_described(self.settings),
            notes=tuple(shape_notes(self.posterior.space)),
        )

    def annotate(self, answer: Answer) -> Answer:
        if "_outcome" not in vars(self._pool or self) or isinstance(answer, Conflicts):
            return answer
        notes = (_NOTE, *(answer.notes or ()))
        return replace(answer, notes=notes, _warnings=(*self.warnings, *answer.warnings))

    def conflicts(self) -> Conflicts:
        declaration = replace(self.declaration, kind="robust")
        return RobustModel(lowered(self.spec, kindest=True), declaration, self.settings).conflicts()

    def _by_person(
        self, points: Points, group: Ints | None
    ) -> Iterator[tuple[Ints, Beliefs, Floats]]:
        """Each person's rows, beliefs and features."""
        posterior, people = self.posterior, np.full(len(points), self._person)
        if group is not None:
            people = np.where(group == NONE, people, group)
        features, order = posterior.reader.features(points), np.argsort(people, kind="stable")
        for rows in np.split(order, np.unique(people[order], return_index=True)[1])[1:]:
            self.settings.check_time()
            yield rows, posterior.beliefs(int(people[rows[0]]), self.settings), features[rows]

    @property
    def _sorter(self) -> AdditiveFunction:
        self._need_classes()
        return self.function

    def _need_classes(self) -> None:
        if self.spec.classes and not self.posterior.space.training.classes:
            message = "no example shows where the classes begin"
            hint = "add examples, such as `assign A to CLASS`"
            raise InputError(Diagnostic("no-examples", message, self.declaration.span, hint))

    @cached_property
    def _outcome(self) -> Posterior | Diagnostic:
        """A failure to mix is kept too, or each person's each query would sample again."""
        shapes = self.declaration.shapes or (Shape(),) * len(self.spec.criteria)
        try:
            return Posterior(self.spec, shapes, self.settings)
        except UncertainError as error:
            if error.diagnostics[0].code != "not-mixed":
                raise
            return replace(error.diagnostics[0], span=self.declaration.span)
