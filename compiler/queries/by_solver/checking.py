"""The named solver's own answer to a query, held against that of the exact route."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.programs import FitPrograms, Programs, SetPrograms, optimum
from prefdsl.compiler.models.regression import Regression
from prefdsl.compiler.queries.by_solver import facts
from prefdsl.compiler.queries.by_solver.facts import Facts, yes_or_no
from prefdsl.compiler.queries.by_solver.fits import FitRoute
from prefdsl.compiler.queries.by_solver.kinds import programs_of
from prefdsl.compiler.queries.by_solver.sets import SetRoute
from prefdsl.compiler.queries.by_solver.solver import Solver
from prefdsl.compiler.settings import Settings
from prefdsl.ir.diagnostics import Diagnostic, UncertainError
from prefdsl.ir.requests import Query
from prefdsl.ir.wording import listed
from prefdsl.results.base import Answer
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import Fit

_WIDENINGS = 1.0, 100.0
"""A function that lies beyond the assumed bounds gets one more search, within wider ones."""
_SHOWN = 10
_OBJECTIVE_SHARE, _OBJECTIVE_AMOUNT = 1e-4, 1e-6
"""How far the optimum of a classic objective may differ between two solvers."""

_FACTS: dict[str, Callable[..., Iterator[Facts]]] = {
    "compare": facts.of_comparison,
    "expect": facts.of_expectation,
    "dominance": facts.of_dominance,
    "best": facts.of_best,
    "rank": facts.of_ranking,
    "sort": facts.of_sorting,
}
QUERIES = (*_FACTS, "fit", "conflicts")


def checked(model: Model, query: Query, answer: Answer, settings: Settings) -> Answer:
    """The exact route's answer, if `settings.solver` finds the same. Else raises UncertainError."""
    if query.kind not in QUERIES:
        return answer
    if (programs := programs_of(model)) is None or not answer.settled:
        return _noted(answer, f"{settings.solver} did not check this answer.")
    for widening in _WIDENINGS:
        solver = Solver(settings, widening)
        found = _facts(programs, query, answer, solver)
        differences = [each for some in found for each in some.differences()]
        if not (differences and solver.assumed_bounds):
            break
    if differences:
        raise UncertainError(_disagreement(query, differences, settings.solver))
    if solver.stand_ins:
        others = listed(sorted(solver.stand_ins))
        return _noted(answer, f"{others} solved the programs that {settings.solver} cannot take.")
    return answer


def _facts(programs: Programs, query: Query, answer: Answer, solver: Solver) -> Iterator[Facts]:
    model = programs.model
    if isinstance(answer, Conflicts):
        yield from _of_conflicts(programs, answer.consistent, len(answer.drop), solver)
        return
    route: FitRoute | SetRoute
    if isinstance(programs, FitPrograms):
        route = FitRoute(programs.estimates(solver), programs.accuracy, model.spec.points)
    else:
        assert isinstance(programs, SetPrograms)
        route = SetRoute([programs], solver)
    if isinstance(answer, Fit):
        yield from _of_fit(route, answer, model)
        yield from _of_ranges(programs, answer, solver)
    else:
        yield from _FACTS[query.kind](route, model.spec, query, answer)


def _of_conflicts(
    programs: Programs, consistent: bool, dropped: int, solver: Solver
) -> Iterator[Facts]:
    regression, fewest = Regression(programs.family, programs.model.spec), 0
    if solver.feasible_point(regression.admitted("", unit_gaps=False).program) is None:
        program = regression.smallest_drop("")
        fewest = round(program.objective(optimum(program, solver)))
    yield Facts(
        "whether the statements are {}",
        [["consistent"]],
        [consistent],
        [[not fewest]] * 2,
        yes_or_no,
    )
    yield Facts("the fewest statements to {}", [["drop"]], [dropped], [[fewest]] * 2)


def _of_fit(route, answer, model):
    if not isinstance(route, FitRoute):
        return
    estimates, points = route.estimates, model.spec.points
    spans = model.spec.weight_spans(model.declaration.name)
    names = list(answer.weights)
    units = np.array([spans.get(name) or 1.0 for name in names])
    found = [np.array([one.weights[name] for name in names]) * units for one in estimates]
    yield Facts(
        "the weight of {}",
        [names],
        list(answer.weights.values()),
        route.bounds(found, points) / units,
    )
    if answer.thresholds:
        bounds = route.bounds([one.thresholds for one in estimates], points)
        yield Facts(
            "the threshold of {}",
            [list(answer.thresholds)],
            list(answer.thresholds.values()),
            bounds,
        )
    for name in "error", "gap":
        if (value := getattr(estimates[0], name)) is not None:
            error = _OBJECTIVE_SHARE * abs(value) + _OBJECTIVE_AMOUNT
            yield Facts(
                "the {}", [[name]], [getattr(answer, name)], [[value - error], [value + error]]
            )


def _of_ranges(programs, answer, solver):
    if not answer.ranges or not (ranges := programs.ranges(solver)):
        return
    exact = np.array([answer.ranges[name] for name in ranges.names], dtype=np.float64)
    exact = np.where(np.isnan(exact), [-np.inf, np.inf], exact)
    error = np.reshape(ranges.error, (-1, 1))
    low, high = ranges.ends - error, ranges.ends + error
    if ranges.is_inner:
        low[:, 0], high[:, 1] = -np.inf, np.inf
    yield Facts("the {1} weight of {0}", [ranges.names, ("least", "greatest")], exact, [low, high])


def _noted(answer: Answer, note: str) -> Answer:
    return replace(answer, notes=(*(answer.notes or ()), note))


def _disagreement(query: Query, differences: list[tuple[str, str, str]], name: str) -> Diagnostic:
    shown = [
        f"{what}: {exact} by prefdsl, {found} by {name}"
        for what, exact, found in differences[:_SHOWN]
    ]
    if len(differences) > _SHOWN:
        shown.append(f"and {len(differences) - _SHOWN:,} more")
    message = f"prefdsl's own method and {name} disagree on " + "; ".join(shown)
    hint = (
        "a solver cannot see a margin below about a millionth of the weights, so try another;"
        " if that disagrees too, please report the spec"
    )
    return Diagnostic("solver-disagrees", message, query.span, hint)
