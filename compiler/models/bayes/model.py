"""The `bayes` model: it speaks for its mean function, and adds probabilities from its draws."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from prefdsl.compiler.families.splines.function import AdditiveFunction
from prefdsl.compiler.models.bayes.beliefs import LEVEL, Beliefs, interval_of
from prefdsl.compiler.models.bayes.doubts import cancelling_notes, posterior_warnings
from prefdsl.compiler.models.bayes.people import described
from prefdsl.compiler.models.bayes.posterior import Posterior
from prefdsl.compiler.models.distribution.draws import Distribution, Draws
from prefdsl.compiler.models.robust.model import RobustModel
from prefdsl.compiler.models.uta.additive import AdditiveModel, fit_fields
from prefdsl.compiler.models.uta.notes import shape_notes
from prefdsl.compiler.models.uta.optimum import numerical_doubt
from prefdsl.compiler.models.uta.rules import rules_of
from prefdsl.compiler.models.uta.training import training_set
from prefdsl.compiler.statements.lowering import lowered
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.points import Points
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import Accuracy
from prefdsl.results.notes import MethodNote
from prefdsl.results.posterior import NEW_PERSON, People, PosteriorFit

_NOTE = MethodNote(
    "`bayes` speaks for its mean function, and takes any statement for a possible slip;"
    f" each interval has a probability of {LEVEL:.0%}"
)
_PRIOR = "there is no statement to learn from, so this is what the model presumes"


class BayesModel(AdditiveModel, Distribution):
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
        if isinstance(outcome := (self._pool or self)._outcome, Diagnostic):
            raise UncertainError(outcome)
        return outcome

    @property
    def beliefs(self) -> Beliefs:
        return self.posterior.beliefs(self._person)

    @property
    def standard_error(self) -> float:
        """About the most that sampling leaves in a probability."""
        return float(0.5 / np.sqrt(self.posterior.effective_draws(self._person)))

    @cached_property
    def function(self) -> AdditiveFunction:
        space, spec = self.posterior.space, self._own_spec
        function, columns = space.function(self.beliefs.mean), space.training.columns
        if fault := function.fault():
            raise numerical_doubt(fault)
        if spec.written and (
            rules := rules_of(
                spec, columns, np.array([one.size > 0 for one in space.basis.splines])
            )
        ):
            for rule in rules.broken_by(np.array(list(function.weights().values()))[columns]):
                raise numerical_doubt(f"it breaks the rule `{spec.statement_text(rule)}`")
        return function

    @property
    def has_examples(self) -> bool:
        return bool(self.posterior.space.training.classes)

    @cached_property
    def warnings(self) -> tuple[Diagnostic, ...]:
        pool = self._pool
        return pool.warnings if pool else posterior_warnings(self.posterior, self.declaration.span)

    def interval(self, quantity: Callable[[Floats], Floats]) -> tuple[float, float]:
        return interval_of(quantity(self.beliefs.weights.T))

    def class_probabilities(self, points: Points, group: Ints | None = None) -> Floats:
        """[point, class]: that a person would put it there, slips included.

        `group` has each point's person, or NONE for the one that this model speaks for.
        """
        self.require_examples()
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
        self.require_examples()
        reader, rng = self.posterior.reader, np.random.default_rng(0)
        features = reader.features(points)
        for beliefs in self.posterior.further(self._person):
            added = (
                0.0 if points.upper is None else reader.drawn_cells(points, beliefs.parameters, rng)
            )
            yield beliefs.draws(features, added)

    @property
    def cases(self) -> str:
        return "Each case is a value function from the posterior, and unknown cells are uniform."

    def fit(self, *, ranges: bool) -> PosteriorFit:
        function, spec, beliefs = self.function, self._own_spec, self.beliefs
        names = (criterion.name for criterion in spec.criteria)
        return PosteriorFit(
            **fit_fields(function, training_set(spec), function.scores(spec.points)),
            ranges=dict(zip(names, map(interval_of, beliefs.weights), strict=True)),
            objective="bayes",
            level=LEVEL,
            standard_error=2 * self.standard_error * float(beliefs.weights.std(axis=1).max()),
            consistency=float(np.median(beliefs.scale)),
            population=(self._pool or self)._people,
            notes=tuple(shape_notes(self.posterior.space)),
        )

    def annotate(self, answer: Answer) -> Answer:
        if "_outcome" not in vars(self._pool or self) or isinstance(answer, Conflicts):
            return answer
        notes = () if isinstance(answer, Accuracy) else self._notes
        notes += answer.notes or ()
        return replace(answer, notes=notes or None, _warnings=(*self.warnings, *answer.warnings))

    def conflicts(self) -> Conflicts:
        spec, declaration = self._own_spec, replace(self.declaration, kind="robust")
        return RobustModel(lowered(spec, kindest=True), declaration, self.settings).conflicts()

    def _by_person(
        self, points: Points, group: Ints | None
    ) -> Iterator[tuple[Ints, Beliefs, Floats]]:
        """Each person's rows, beliefs and features."""
        posterior, people = self.posterior, np.full(len(points), self._person)
        if group is not None:
            people = np.where(group == NONE, people, group)
        features, order = posterior.reader.features(points), np.argsort(people, kind="stable")
        for rows in np.split(order, np.unique(people[order], return_index=True)[1])[1:]:
            yield rows, posterior.beliefs(int(people[rows[0]])), features[rows]

    @property
    def _own_spec(self) -> Spec:
        """A new person makes the statements that all share."""
        spec = self.spec
        return spec.keeping(spec.statements.group == NONE) if spec.groups else spec

    @cached_property
    def _notes(self) -> tuple[str, ...]:
        notes = [_NOTE, *[NEW_PERSON] * bool(self.spec.groups)]
        if not len(self.posterior.space.training.stated):
            notes.append(_PRIOR)
        return *notes, *cancelling_notes(self.function, self.beliefs)

    @cached_property
    def _people(self) -> People | None:
        posterior = self.posterior
        return (
            described(posterior.everybody(), self.spec.criteria) if posterior.people > 1 else None
        )

    @cached_property
    def _outcome(self) -> Posterior | Diagnostic:
        """A failure to mix is kept too, or each query of each person would sample again."""
        try:
            return Posterior(self.spec, self.declaration, self.settings)
        except UncertainError as error:
            if error.diagnostics[0].code != "not-mixed":
                raise
            return replace(error.diagnostics[0], span=self.declaration.span)
