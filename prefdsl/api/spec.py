"""Loading a spec, running it, and getting at its models."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prefdsl.api.answering import Outcome, answer_queries, deadline_after
from prefdsl.api.arguments import checked
from prefdsl.api.files import PathLike, Reader
from prefdsl.api.model import Model
from prefdsl.api.running import answer_groups, gather
from prefdsl.compiler.backends.solvers.catalog import check_solver
from prefdsl.compiler.models import base as compiler
from prefdsl.compiler.settings import Progress, Settings
from prefdsl.frontend.loader import Checked, check_file, check_text
from prefdsl.frontend.names import suggest
from prefdsl.frontend.tables.values import ordered_finder
from prefdsl.ir import spec as ir
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.extras import needs_extra
from prefdsl.ir.requests import Query
from prefdsl.render.blocks import some
from prefdsl.render.run import GROUPS_IN_FULL
from prefdsl.results.run import Run

if TYPE_CHECKING:
    from concurrent.futures import Executor


@checked()
def load(path: PathLike, *, tables: Mapping[str, Any] | None = None) -> "Spec":
    """Read and check a `.pref` file. Raises InputError, with every error found.

    `tables` stands in for files that the spec names: data frames or mappings of columns.
    """
    reader = Reader()
    return Spec(check_file(Path(path), tables=tables, read=reader), reader.paths)


@checked()
def loads(
    text: str, *, tables: Mapping[str, Any] | None = None, file: PathLike = "<text>"
) -> "Spec":
    """Check the text of a spec. `file` names it in messages, and its paths start from there."""
    reader = Reader()
    return Spec(check_text(text, str(file), tables=tables, read=reader), reader.paths)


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

        `time_limit` is in seconds, for the whole run. `executor` gets one task for each group of
        `per`. `lines` and `groups` pick some of the queries and some of the groups.
        """
        check_solver(solver)
        settings = Settings(solver, deadline_after(time_limit), progress)
        spec = self.ir
        if lines:
            spec = replace(spec, queries=tuple(map(self.query_at, sorted(set(lines)))))
        outcomes = self._outcomes(spec, self._chosen_groups(groups), settings, executor)
        return gather(spec, outcomes, self.warnings)

    @checked()
    def model(
        self,
        name: str | None = None,
        *,
        group: str | int | None = None,
        solver: str = "auto",
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> Model:
        """One of the spec's models; the name may be left out if there is only one.

        Under `per`, `group` says whose model it is. `time_limit` is in seconds, for each call.
        """
        check_solver(solver)
        name = self.models[self._choose("model", name, self.models)]
        whose = self.groups[self._group_index(group)] if self.groups or group is not None else None
        return Model(self._compile(name, whose, solver), time_limit, progress, self.files)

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
            from prefdsl.report.page import report_html
            from prefdsl.report.views import overview_queries
        check_solver(solver)
        settings = Settings(solver, deadline_after(time_limit), progress)
        # The page shows every model, so one that no query uses must report its errors too.
        asked = {query.model for query in self.ir.queries}
        fits = [Query("fit", one.name, one.span) for one in self.ir.models if one.name not in asked]
        chosen = self._chosen_groups(groups)
        spec = replace(self.ir, queries=(*self.ir.queries, *fits))
        extra = overview_queries(spec) if len(chosen) > GROUPS_IN_FULL else ()
        whole, cut = replace(spec, queries=(*spec.queries, *extra)), len(spec.queries)
        outcomes = self._outcomes(whole, chosen, settings, executor, most_kept=GROUPS_IN_FULL)
        run = gather(spec, {group: own[:cut] for group, own in outcomes.items()}, self.warnings)
        unasked = {group: own[cut:] for group, own in outcomes.items()}
        overview = gather(replace(spec, queries=extra), unasked, ()).asked
        names = [self.groups[index] for index in chosen]
        return run, report_html(run, partial(self._ready, settings=settings), names, overview)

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

    def _outcomes(
        self,
        spec: ir.Spec,
        chosen: Sequence[int],
        settings: Settings,
        executor: "Executor | None",
        most_kept: int = 1,
    ) -> dict[str | None, list[Outcome]]:
        """Pooled models, and those of up to `most_kept` groups, answer here and are kept."""

        def here(group: str | None, queries: Sequence[Query]) -> list[Outcome]:
            ready = partial(self._ready, group=group, settings=settings)
            return answer_queries(spec, queries, ready)

        names: list[str | None] = [self.groups[index] for index in chosen]
        if len(chosen) <= most_kept:
            return {group: here(group, spec.queries) for group in names or [None]}
        is_pooled = [spec.kind_of(query.model).pooled for query in spec.queries]
        pooled = tuple(compress(spec.queries, is_pooled))
        apart = replace(spec, queries=tuple(query for query in spec.queries if query not in pooled))
        outcomes = {}
        for group, own in zip(names, answer_groups(apart, chosen, settings, executor), strict=True):
            parts = iter(own), iter(here(group, pooled))
            outcomes[group] = [next(parts[side]) for side in is_pooled]
        return outcomes

    def _compile(self, name: str, group: str | None, solver: str) -> compiler.Model:
        key = name, group, solver
        if key in self._compiled:
            return self._compiled[key]
        if group is not None and self.ir.kind_of(name).pooled:
            model = self._compile(name, None, solver).of_group(self.ir.group_numbers[group])
        else:
            spec = self.ir.seen_by(name, group)
            declaration = spec.models[self.models.index(name)]
            model = compiler.compile_model(spec, declaration, Settings(solver))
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
