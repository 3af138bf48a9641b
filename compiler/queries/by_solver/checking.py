"""The named solver's answer to a query, held against that of prefdsl's own methods."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.function_set import FunctionSet
from prefdsl.compiler.models.programs.kinds import FitPrograms, Programs, programs_of
from prefdsl.compiler.models.programs.regression import Regression
from prefdsl.compiler.queries.by_solver import facts, weight_facts
from prefdsl.compiler.queries.by_solver.facts import Facts
from prefdsl.compiler.queries.by_solver.fits import FitRoute
from prefdsl.compiler.queries.by_solver.sets import SetRoute
from prefdsl.compiler.queries.by_solver.solver import Solver
from prefdsl.compiler.queries.candidates import candidates
from prefdsl.compiler.queries.standing import contest_of
from prefdsl.compiler.queries.unknown_cells import unknown_cells
from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.ir.diagnostics import Diagnostic, TimeLimitError, UncertainError
from prefdsl.ir.requests import Query
from prefdsl.ir.wording import listed
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.notes import MethodNote

_WIDENINGS = 1.0, 100.0
"""A function that lies beyond the assumed bounds gets one more search, within wider ones."""
_SHOWN = 10
_ON_ALTERNATIVES = "compare", "expect", "dominance", "best", "rank", "sort"

_FACTS: dict[str, Callable[..., Iterator[Facts]]] = {
    "compare": facts.of_comparison,
    "expect": facts.of_expectation,
    "place": weight_facts.of_place,
    "dominance": facts.of_dominance,
    "best": facts.of_best,
    "rank": facts.of_ranking,
    "sort": facts.of_sorting,
    "fit": weight_facts.of_fit,
    "tradeoff": weight_facts.of_tradeoff,
    "explain": weight_facts.of_standing,
    "improve": weight_facts.of_standing,
    "sensitivity": weight_facts.of_sensitivity,
}
CHECKED_KINDS = (*_FACTS, "conflicts")


def checked(model: Model, query: Query, answer: Answer) -> Answer:
    """The answer as it is, if the named solver finds the same. Else raises UncertainError."""
    name = model.settings.solver
    if query.kind not in CHECKED_KINDS:
        return answer
    if not (answer.settled and MODEL_KINDS[model.declaration.kind].programs):
        return _noted(answer, f"{name} did not check this answer.")
    if isinstance(model, FunctionSet) and query.kind != "conflicts" and not model.has_all_parts:
        return _noted(answer, f"{name} did not check this answer, as the repairs are too many.")
    cells = None
    if isinstance(model, FunctionSet) and query.kind in _ON_ALTERNATIVES:
        points = contest_of(model, query).points if query.expected_top else query.operands
        cells = unknown_cells(model, points or candidates(model, query))
    if cells and query.kind not in ("compare", "dominance"):
        answer = _noted(answer, f"{name} checked the verdicts on which this answer rests.")

    def findings(programs: Programs, solver: Solver) -> Iterator[Facts]:
        if isinstance(answer, Conflicts):
            return facts.of_conflicts(_fewest_to_drop(programs, solver), answer)
        read = _FACTS["place" if query.expected_top else query.kind]
        if isinstance(programs, FitPrograms):
            return read(FitRoute(programs, solver), query, answer)
        if cells:
            return facts.of_interval_ends(SetRoute(model, solver), query, cells)
        return read(SetRoute(model, solver), query, answer)

    if others := sorted(_agreeing(model, query, findings).stand_ins):
        return _noted(answer, f"{listed(others)} solved the programs that {name} cannot take.")
    return answer


def check_refusal(model: Model, query: Query) -> None:
    """Raises UncertainError unless the named solver too finds that the statements conflict."""

    def findings(programs: Programs, solver: Solver) -> list[Facts]:
        return [facts.of_consistency(_is_consistent(programs, solver), own=False)]

    kind = MODEL_KINDS[model.declaration.kind]
    # The program takes unknown cells at their kindest, which can undo a cycle of their means.
    takes_means = kind.unknown_cells == "mean" and model.spec.points.upper is not None
    if kind.programs and not takes_means:
        _agreeing(model, query, findings)


def _agreeing(
    model: Model, query: Query, findings: Callable[[Programs, Solver], Iterable[Facts]]
) -> Solver:
    for widening in _WIDENINGS:
        solver = Solver(model.settings, widening)
        programs = programs_of(model, solver)
        try:
            found = findings(programs, solver)
            if differences := [one for some in found for one in some.differences()]:
                raise UncertainError(_disagreement(programs, query, differences))
            break
        except UncertainError as error:
            is_last = widening == _WIDENINGS[-1] or isinstance(error, TimeLimitError)
            if is_last or not solver.assumed_bounds:
                raise
    return solver


def _is_consistent(programs: Programs, solver: Solver) -> bool:
    admitted = Regression(programs.family, programs.model.spec).admitted("", unit_gaps=False)
    return solver.feasible_point(admitted.program) is not None


def _fewest_to_drop(programs: Programs, solver: Solver) -> int:
    if _is_consistent(programs, solver):
        return 0
    regression = Regression(programs.family, programs.model.spec)
    return round(programs.optimal_value(regression.smallest_drop("")))


def _noted(answer: Answer, note: str) -> Answer:
    return replace(answer, notes=(*(answer.notes or ()), MethodNote(note)))


def _disagreement(
    programs: Programs, query: Query, differences: list[tuple[str, str, str]]
) -> Diagnostic:
    name = programs.model.settings.solver
    shown = [f"{what}: {own} by prefdsl, {found} by {name}" for what, own, found in differences]
    if len(shown) > _SHOWN:
        shown[_SHOWN:] = [f"and {len(shown) - _SHOWN:,} more"]
    message = f"prefdsl and {name} disagree on " + "; ".join(shown)
    if cause := programs.limitation():
        hint = "leave out --solver: prefdsl's own method is exact"
        return Diagnostic("solver-failed", f"{cause}, and {message}", query.span, hint)
    hint = (
        "a solver cannot see a margin below about a millionth of the weights, so try another;"
        " if that one disagrees too, please report the spec"
    )
    return Diagnostic("solver-disagrees", message, query.span, hint)
