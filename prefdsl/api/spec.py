"""Loading a spec, running it, and getting at its models."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from prefdsl.api.answering import deadline_after
from prefdsl.api.arguments import checked
from prefdsl.api.files import PathLike, Reader
from prefdsl.api.rule_check import refuse_contradictory_rules
from prefdsl.api.running import asking, gather, outcomes_of
from prefdsl.compiler.backends.solvers.catalog import check_solver
from prefdsl.compiler.models import base as compiler
from prefdsl.compiler.settings import Progress, Settings
from prefdsl.frontend.loader import Checked, check_file, check_text
from prefdsl.frontend.names import suggest
from prefdsl.frontend.tables.levels import ordered_finder
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span, UncertainError
from prefdsl.ir.extras import needs_extra
from prefdsl.ir.query_rules import query_refusal
from prefdsl.ir.requests import Query
from prefdsl.render.blocks import some
from prefdsl.render.run import GROUPS_IN_FULL
from prefdsl.results.base import Answer
from prefdsl.results.fit import Accuracy
from prefdsl.results.run import Run

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from prefdsl.api.model import Model
    from prefdsl.results.consensus import Consensus


@checked()
def load(path: PathLike, *, tables: Mapping[str, Any] | None = None) -> "Spec":
    """Read and check a `.pref` file. Raises InputError, with every error found.

    `tables` stands in for files that the spec names: data frames or mappings of columns.
    """
    reader = Reader()
    return with_sound_rules(Spec(check_file(Path(path), tables=tables, read=reader), reader.paths))


@checked()
def loads(
    text: str, *, tables: Mapping[str, Any] | None = None, file: PathLike = "<text>"
) -> "Spec":
    """Check the text of a spec. `file` names it in messages, and its paths start from there."""
    reader = Reader()
    return with_sound_rules(
        Spec(check_text(text, str(file), tables=tables, read=reader), reader.paths)
    )


def with_sound_rules(spec: "Spec") -> "Spec":
    """Raises ConflictError if its rules contradict each other, as `prefdsl check` reports."""
    refuse_contradictory_rules(spec.ir)
    return spec


class Spec:
    """A checked spec. Each model is compiled when it is first asked, and then kept."""

    def __init__(self, loaded: Checked, files: Sequence[Path] = ()) -> None:
        if loaded.spec is None:
            raise InputError(*loaded.diagnostics)
        self.ir = loaded.spec
        self.files = tuple(files)
        self.warnings = tuple(loaded.diagnostics)
        self.criteria = tuple(criterion.name for criterion in self.ir.criteria)
        self.alternatives = self.ir.points.names
        self.classes = self.ir.classes
        self.models = tuple(declaration.name for declaration in self.ir.models)
        self.groups = self.ir.groups
        self._compiled: dict[tuple[str, str | None, str], compiler.Model] = {}

    @checked()
    def run(
        self,
        *,
        solver: str = "auto",
        time_limit: float | None = None,
        executor: "Executor | None" = None,
        lines: Collection[int] = (),
        groups: Collection[str | int] = (),
        progress: Progress | None = None,
    ) -> Run:
        """Answer the queries and test the expectations. Their errors are in the result.

        `time_limit` is in seconds, for the whole run. `executor` gets the groups of `per`, a few
        to a task. `lines` and `groups` pick some of the queries and some of the groups.
        """
        check_solver(solver)
        settings = Settings(solver, deadline_after(time_limit), progress)
        spec = asking(self.ir, list(map(self.query_at, sorted(set(lines)))) or self.ir.queries)
        outcomes = outcomes_of(spec, self._chosen_groups(groups), self._ready, settings, executor)
        return gather(spec, outcomes, self.warnings, settings)

    @checked()
    def model(
        self,
        name: str | None = None,
        *,
        group: str | int | None = None,
        solver: str = "auto",
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> "Model":
        """One of the spec's models; the name may be left out if there is only one.

        Under `per`, `group` says whose model it is; without it, `bayes` speaks for a new person.
        `time_limit` is in seconds, for each call.
        """
        check_solver(solver)
        name = self.models[self._choose("model", name, self.models)]
        is_pool = len(self.groups) > 1 and self.ir.kind_of(name).pooled
        whose = None
        if group is not None or (self.groups and not is_pool):
            whose = self.groups[self._group_index(group)]
        from prefdsl.api.model import Model  # A run needs none of its many results.

        return Model(self._compile(name, whose, solver), time_limit, progress, self.files)

    @checked()
    def consensus(
        self,
        name: str | None = None,
        *,
        solver: str = "auto",
        time_limit: float | None = None,
        executor: "Executor | None" = None,
        groups: Collection[str | int] = (),
        progress: Progress | None = None,
    ) -> "Consensus":
        """What all the people agree on under a model, and whose statements clash."""
        settings = Settings(solver, deadline_after(time_limit), progress)
        return cast("Consensus", self._across("consensus", name, settings, executor, groups))

    @checked()
    def accuracy(
        self,
        name: str | None = None,
        *,
        solver: str = "auto",
        time_limit: float | None = None,
        executor: "Executor | None" = None,
        groups: Collection[str | int] = (),
        progress: Progress | None = None,
    ) -> Accuracy:
        """How well a model predicts what it has not seen, for all the people together."""
        settings = Settings(solver, deadline_after(time_limit), progress)
        return cast(Accuracy, self._across("accuracy", name, settings, executor, groups))

    @checked()
    def report(
        self,
        *,
        solver: str = "auto",
        time_limit: float | None = None,
        executor: "Executor | None" = None,
        groups: Collection[str | int] = (),
        progress: Progress | None = None,
    ) -> tuple[Run, str]:
        """Run the spec. Returns the run, and a self-contained HTML page of it with plots."""
        with needs_extra("plot", "the report"):
            from prefdsl.api.reporting import report_of
        check_solver(solver)
        settings = Settings(solver, deadline_after(time_limit), progress)
        spec, chosen = asking(self.ir, self.ir.queries), self._chosen_groups(groups)
        outcomes = outcomes_of(spec, chosen, self._ready, settings, executor, GROUPS_IN_FULL)
        run = gather(spec, outcomes, self.warnings, settings)
        people = [self.groups[index] for index in chosen]
        return report_of(run, partial(self._ready, settings=settings), people, settings)

    @checked()
    def query_at(self, line: int) -> Query:
        """The query or expectation on a line of the spec, or else of a file that it includes."""
        found = [query for query in self.ir.queries if query.span.line == line]
        if not found:
            lines = [str(query.span.line) for query in self.ir.queries]
            hint = f"there are queries on lines {some(lines)}" if lines else "the spec has none"
            message = f"there is no query on line {line}"
            raise InputError(Diagnostic("no-such-query", message, Span(self.ir.file), hint))
        return min(found, key=lambda query: query.span.file != self.ir.file)

    def __getstate__(self) -> dict[str, object]:
        """A copy is small: it compiles anew the models that it is asked for."""
        return vars(self) | {"_compiled": {}}

    def __repr__(self) -> str:
        sizes = f"{len(self.criteria)} criteria, {len(self.alternatives)} alternatives"
        return f"<Spec {self.ir.file}: {sizes}, {len(self.ir.statements)} statements>"

    def _across(
        self,
        kind: str,
        name: str | None,
        settings: Settings,
        executor: "Executor | None",
        groups: Collection[str | int],
    ) -> Answer:
        check_solver(settings.solver)
        model = self.ir.models[self._choose("model", name, self.models)]
        if refusal := query_refusal(kind, model.kind, len(self.alternatives), len(self.classes)):
            raise InputError(refusal)
        spec = asking(self.ir, [Query(kind, model.name, model.span)], all_across=True)
        found = outcomes_of(spec, self._chosen_groups(groups), self._ready, settings, executor)
        run = gather(spec, found, (), settings)
        if (answer := run.asked[0].answer) is None:
            raise (InputError if run.settled else UncertainError)(*run.diagnostics)
        return replace(answer, _warnings=run.diagnostics)

    def _compile(self, name: str, group: str | None, solver: str) -> compiler.Model:
        key = name, group, solver
        if key in self._compiled:
            return self._compiled[key]
        if group is not None and self.ir.kind_of(name).pooled:
            return self._compile(name, None, solver).of_group(self.ir.group_numbers[group])
        spec = self.ir.seen_by(name, group)
        model = compiler.compile_model(spec, spec.models[self.models.index(name)], Settings(solver))
        return self._compiled.setdefault(key, model)

    def _ready(self, name: str, group: str | None, settings: Settings) -> compiler.Model:
        model = self._compile(name, group, settings.solver)
        model.settings.deadline, model.settings.progress = settings.deadline, settings.progress
        return model

    def _chosen_groups(self, groups: Collection[str | int]) -> Sequence[int]:
        return sorted({self._group_index(group) for group in groups}) or range(len(self.groups))

    def _group_index(self, group: str | int | None) -> int:
        return self._choose("group", None if group is None else str(group), self.groups)

    def _choose(self, what: str, name: str | None, names: tuple[str, ...]) -> int:
        if name in names:
            return names.index(name)
        if name is not None and (index := ordered_finder(names)(name)) is not None:
            return index
        if name is None and len(names) == 1:
            return 0
        if not names:
            message = f"the spec has no {what}s"
            hint = "add a line such as `model m = uta`" if what == "model" else "`per` makes groups"
        elif name is None:
            message = f"the spec has {len(names)} {what}s, and none was chosen"
            hint = f"name one of {some(names)}, with --{what} on the command line"
        else:
            message = f"the spec has no {what} `{name}`"
            hint = suggest(name, names, f"{what}s")
        raise InputError(Diagnostic(f"no-such-{what}", message, Span(self.ir.file), hint))
