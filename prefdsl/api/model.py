"""One model of a spec, with a method for each query."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from prefdsl.api import queries
from prefdsl.api.answering import deadline_after, unknown_answer
from prefdsl.api.arguments import PAIR, QUERY_NAME, checked
from prefdsl.api.files import PathLike
from prefdsl.api.queries import Alternative
from prefdsl.api.scoring import SAVED_KINDS, SCORING_KINDS, Scorer
from prefdsl.api.writing import write_atomically
from prefdsl.compiler.models import base as compiler
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.compiler.queries import answering
from prefdsl.compiler.settings import Progress
from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.diagnostics import Diagnostic, InputError, TimeLimitError
from prefdsl.ir.extras import needs_extra
from prefdsl.ir.query_rules import unknown_cells_refusal
from prefdsl.ir.requests import Query
from prefdsl.ir.statements import Form
from prefdsl.ir.wording import either
from prefdsl.results.base import Answer
from prefdsl.results.chances import Chances
from prefdsl.results.comparison import Admission, Comparison, Expectation
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.explanation import Explanation, Improvement, Sensitivity, Tradeoff
from prefdsl.results.fit import Accuracy, Fit
from prefdsl.results.order import Best, Dominance, Question, Ranking, Sorting

if TYPE_CHECKING:
    from prefdsl.api.fitted import FittedModel
    from prefdsl.api.plots import Plots
    from prefdsl.compiler.backends.program import Program
    from prefdsl.compiler.queries.marginals import Marginals


class Model(Scorer):
    """Made by `Spec.model`. It compiles at the first call, and the later ones reuse that.

    An alternative is a name, or a profile: its values in criterion order or by criterion. A
    value that is not known is "?" or an interval such as "1..3". With `on`, only that group or
    criterion counts.
    """

    def __init__(
        self,
        compiled: compiler.Model,
        time_limit: float | None,
        progress: Progress | None,
        inputs: Sequence[Path],
    ) -> None:
        super().__init__(compiled.spec.criteria, compiled.spec.requirements)
        self.name = compiled.declaration.name
        self.kind = compiled.declaration.kind
        self.time_limit = time_limit
        self._is_for_newcomer = bool(compiled.spec.groups)
        self._compiled = compiled
        self._progress = progress
        self._inputs = inputs

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """Signs that a fitted function is not to be trusted. It is fitted first, if need be."""
        return getattr(self.compiled(), "warnings", ())

    @checked()
    def compare(
        self, left: Alternative, right: Alternative, *, on: str | None = None
    ) -> Comparison:
        """The verdict on two alternatives, with its reason or its witnesses."""
        return cast(Comparison, self.ask("compare", left, right, on=on))

    @checked(left=PAIR, right=PAIR)
    def compare_differences(
        self,
        left: tuple[Alternative, Alternative],
        right: tuple[Alternative, Alternative],
        *,
        on: str | None = None,
    ) -> Comparison:
        """The verdict on A - B and C - D, given as (A, B) and (C, D)."""
        return cast(Comparison, self.ask("compare", *left, *right, on=on))

    @checked()
    def dominance(self, *, on: str | None = None) -> Dominance:
        """The verdict on every pair that is not open."""
        return cast(Dominance, self.ask("dominance", on=on))

    @checked()
    def rank(self, *, on: str | None = None) -> Ranking:
        """The alternatives, best first: each with its score, or its best and worst rank."""
        return cast(Ranking, self.ask("rank", on=on))

    def sort(self) -> Sorting:
        """Each alternative's class, or its possible classes."""
        return cast(Sorting, self.ask("sort"))

    def best(self) -> Best:
        """The alternatives that are possibly on top, necessarily on top, and undominated."""
        return cast(Best, self.ask("best"))

    def chances(self) -> Chances:
        """The probability of each rank, class and pairwise win, with its standard error."""
        return cast(Chances, self.ask("chances"))

    @checked()
    def fit(self, *, ranges: bool = False) -> Fit:
        """What the model learnt. `ranges` asks for weight ranges even where they are costly."""
        return cast(Fit, self.ask("fit", flags=["ranges"] * ranges))

    @checked()
    def tradeoff(self, first: str, second: str) -> Tradeoff:
        """The units of the second criterion that one unit of the first is worth."""
        return cast(Tradeoff, self.ask("tradeoff", first, second))

    @checked()
    def explain(self, alternative: Alternative) -> Explanation:
        """Its score by criterion, and the criteria that cost it most."""
        return cast(Explanation, self.ask("explain", alternative))

    @checked()
    def improve(self, alternative: Alternative) -> Improvement:
        """For each criterion, the nearest value that makes it first, or lifts it a class."""
        return cast(Improvement, self.ask("improve", alternative))

    def sensitivity(self) -> Sensitivity:
        """How far each weight can move before the winner changes, and to whom."""
        return cast(Sensitivity, self.ask("sensitivity"))

    @checked()
    def admits(self, weights: Sequence[float] | Mapping[str, float]) -> Admission:
        """Whether a linear model admits these weights, given in order or by name."""
        return cast(Admission, self.ask("admits", weights))

    def conflicts(self) -> Conflicts:
        """Statements that cannot hold together, and the fewest whose removal mends all."""
        return cast(Conflicts, self.ask("conflicts"))

    @checked()
    def question(self, *, skip: Iterable[tuple[str, str]] = ()) -> Question:
        """The comparison most worth asking next, other than the pairs of names in `skip`."""
        return cast(Question, self._answer(queries.question(self._compiled, skip)))

    def accuracy(self) -> Accuracy:
        """How well a `uta` model predicts statements that are held out of its fit."""
        return cast(Accuracy, self.ask("accuracy"))

    @checked()
    def expect(
        self, left: Alternative, verdict: str, right: Alternative, *, on: str | None = None
    ) -> Expectation:
        """Test a verdict such as ">", or a class: `expect("A", "in", "fair..good")`."""
        query = queries.expectation(self._compiled, left, verdict, right, on)
        return cast(Expectation, self._answer(query))

    @checked()
    def expect_top(
        self, alternative: Alternative, top: int = 1, *, on: str | None = None
    ) -> Expectation:
        """Test that every function ranks it among the top so many; by default, first."""
        query = queries.expected_place(self._compiled, alternative, top, on)
        return cast(Expectation, self._answer(query))

    @checked(query=QUERY_NAME)
    def ask(
        self, query: str, *operands: Alternative, flags: Sequence[str] = (), on: str | None = None
    ) -> Answer:
        """Any query by its name."""
        return self._answer(queries.query(self._compiled, query, operands, flags, on))

    @checked()
    def to_pyomo(
        self,
        *compared: Alternative,
        query: Query | None = None,
        smooth: bool = False,
        sos1: bool = False,
    ) -> Any:
        """A Pyomo ConcreteModel: of the model, of two alternatives compared, or of a query.

        Curved marginals are kept monotone by linear cuts or, with `smooth`, by exact equations.
        SOS1 sets are written with binaries or, with `sos1`, as Pyomo's SOSConstraint.
        """
        from prefdsl.compiler.backends.export.pyomo_model import to_pyomo  # slow to import

        return to_pyomo(self._program(compared, query), smooth=smooth, sos1=sos1)

    @checked()
    def export(self, format: str, *compared: Alternative, query: Query | None = None) -> str:
        """The same program as text: "pyomo", "lp", "mps", "lp-sos", "mps-sos", "nl" or "sdpa"."""
        from prefdsl.compiler.backends.export import export  # slow to import

        return export(self._program(compared, query), format)

    def fitted(self) -> "FittedModel":
        """The function of a `uta` model on its own, or the mean functions of a `bayes` model."""
        from prefdsl.api.fitted import FittedModel  # slow to import
        from prefdsl.compiler.models.bayes.saved import SavedPeople
        from prefdsl.compiler.models.uta.additive import AdditiveModel

        model = self.compiled()
        if not isinstance(model, AdditiveModel):
            raise self._refusal("only a `uta` or `bayes` model can be saved", *SAVED_KINDS)
        function = replace(model.function, requirements=self._requirements)
        return FittedModel(SavedPeople.of(function, model))

    @checked()
    def save(self, path: PathLike) -> None:
        """Save a `uta` or `bayes` model as JSON, for `prefdsl.load_model`."""
        write_atomically(path, self.fitted().to_json(), inputs=self._inputs)

    @checked()
    def plot(self, answer: Answer | None = None) -> "Plots":
        """A list of matplotlib figures of what the model learnt, or of one of its answers."""
        with needs_extra("plot", "plotting"):
            from prefdsl.api.plots import plots_of
        return plots_of(self.compiled(), answer)

    def compiled(self) -> compiler.Model:
        """The compiler's own model, with the time limit started afresh."""
        settings = self._compiled.settings
        settings.deadline, settings.progress = deadline_after(self.time_limit), self._progress
        return self._compiled

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """A query that has no typed method above is a method too."""
            if name not in QUERY_KINDS:
                raise AttributeError(
                    f"'Model' object has no attribute {name!r}", name=name, obj=self
                )
            return partial(self.ask, name)

    def __getstate__(self) -> dict[str, object]:
        """A progress callback belongs to the process that gave it."""
        return vars(self) | {"_progress": None}

    def __repr__(self) -> str:
        return f"<Model {self.name} = {self.kind}>"

    def _answer(self, query: Query) -> Answer:
        try:
            return answering.answer(self.compiled(), query)
        except TimeLimitError as error:
            if answer := unknown_answer(self._compiled.spec, query, error):
                return answer
            raise

    def _program(self, compared: Sequence[Alternative], query: Query | None) -> "Program":
        from prefdsl.compiler.queries.by_solver.exporting import program_of  # slow to import

        asked = queries.query(self._compiled, "compare", compared) if compared else query
        return program_of(self.compiled(), asked)

    def _function(self) -> SingleFunction:
        model = self.compiled()
        if not isinstance(model, SingleFunction):
            raise self._refusal("it admits many functions, which give no one score", *SCORING_KINDS)
        return model

    def _marginals(self) -> "Marginals":
        from prefdsl.compiler.queries.standing import marginals_of  # slow to import

        return marginals_of(self._function())

    def _refuse_unknown_cells(self) -> None:
        if refusal := unknown_cells_refusal(self.kind):
            raise InputError(refusal)

    def _class_names(self) -> tuple[str, ...]:
        spec = self._compiled.spec
        return spec.classes if (spec.statements.form == Form.ASSIGNMENT).any() else ()

    def _refusal(self, cause: str, *kinds: str) -> InputError:
        message = f"model `{self.name}` is of the kind `{self.kind}`: {cause}"
        span = self._compiled.declaration.span
        hint = f"use a model of the kind {either([f'`{kind}`' for kind in kinds])}"
        return InputError(Diagnostic("unsupported-query", message, span, hint))
