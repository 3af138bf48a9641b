"""The one program that a model or a query is written out as."""

from prefdsl.compiler.backends.program import Program
from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.programs.kinds import FitPrograms, SetPrograms, programs_of
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.compiler.models.repaired import RepairedSet
from prefdsl.compiler.queries.by_solver.checking import CHECKED_KINDS
from prefdsl.compiler.queries.by_solver.solver import Solver
from prefdsl.compiler.queries.candidates import as_seen, candidates
from prefdsl.compiler.queries.standing import contest_of
from prefdsl.compiler.statements.operands import at_kindest
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import Query
from prefdsl.ir.wording import listed

_READ_FROM_SCORES = "compare", "expect", "dominance", "best", "rank", "sort"
_LINES_SHOWN = 20


def program_of(model: Model, query: Query | None) -> Program:
    """Raises InputError for a query that takes many programs, or none."""
    name, solver = model.declaration.name, Solver(model.settings)
    programs = programs_of(model, solver)
    if query and not _compiles(model.declaration.kind, query):
        word = "`expect` of a class or a place" if query.kind == "expect" else f"`{query.kind}`"
        message = f"{word} under model `{name}` has no single program to write"
        raise InputError(
            Diagnostic("no-single-program", message, query.span, _remedy(model, query))
        )
    if query and query.kind == "conflicts":
        return Regression(programs.family, model.spec).smallest_drop(programs.title)
    if isinstance(model, RepairedSet):
        programs = programs_of(_only_part(model), solver)
    if query is None or query.kind == "fit":
        return programs.whole()
    query = as_seen(model, query)
    if isinstance(programs, SetPrograms):
        assert query.operands is not None
        return programs.comparison(at_kindest(query.operands, model.spec.criteria, -1))
    assert isinstance(programs, FitPrograms)
    points = contest_of(model, query).points if query.expected_top else query.operands
    return programs.scoring(points or candidates(model, query))


def _only_part(model: RepairedSet) -> Model:
    if not model.has_all_parts:
        raise model.consistency.doubt()
    if (count := len(model.parts)) > 1:
        message = (
            f"model `{model.declaration.name}` has {count:,} repairs, each with its own program"
        )
        hint = "remove the wrong statements; `query conflicts` lists the repairs, and compiles"
        raise InputError(Diagnostic("no-single-program", message, model.declaration.span, hint))
    return model.parts[0]


def _compiles(model_kind: str, query: Query) -> bool:
    if MODEL_KINDS[model_kind].single_function:
        return query.kind in (*_READ_FROM_SCORES, "fit", "conflicts")
    is_verdict = query.kind in ("compare", "expect") and not (
        query.expected_classes or query.expected_top
    )
    return is_verdict or query.kind == "conflicts"


def _remedy(model: Model, asked: Query) -> str:
    spec, kinds = model.spec, {each.name: each.kind for each in model.spec.models}
    lines = [
        str(query.span.line) + ("" if query.span.file == spec.file else f" of {query.span.file}")
        for query in spec.queries
        if _compiles(kinds[query.model], query)
    ]
    able = "no line of this spec compiles, but a `compare` or `conflicts` line would"
    if lines:
        more = [f"{len(lines) - _LINES_SHOWN:,} more"] * (len(lines) > _LINES_SHOWN)
        able = f"the lines that compile are {listed([*lines[:_LINES_SHOWN], *more])}"
    solved = ", and `run --solver` solves this line" * (asked.kind in CHECKED_KINDS)
    return f"{able}; without --query the model itself is written{solved}"
