"""Wilson and Montazery's mixed-integer model (section 5.2): a rescale-optimal counterexample.

Its weights and multipliers form cones, so each can be scaled into a unit box, and every big-M
follows from those boxes. The strict signs need a least size. That is set low enough for the
counterexample, if the exact search finds one; if it proves that none exists, no size admits one.
"""

import numpy as np

from prefdsl.compiler.backends.program import Program, ProgramBuilder, Term, dense, each
from prefdsl.compiler.models.linear.constraints import Constraints
from prefdsl.compiler.models.rescale.conditions import Conditions
from prefdsl.compiler.models.rescale.optimal_set import OptimalSet, point_of
from prefdsl.compiler.models.rescale.scaling import mildest_scaling
from prefdsl.compiler.numerics.exact.numbers import Vector
from prefdsl.ir.arrays import Bools, Floats, Ints

_LEAST_SIZE = 1e-3


def paper_model(
    optimal: OptimalSet, constraints: Constraints, difference: Vector | None, sides: tuple[str, str]
) -> Program:
    system, features = optimal.system, constraints.features
    polyhedron = system.polyhedron
    rows, bounds, units = polyhedron.balanced
    example = optimal.refits.unscaled.point
    if difference is not None:
        reversal = Conditions.on_sign(-difference.numerators, strict=False)
        example = point_of(optimal.find(reversal)) or example
    weights, theta = _scaled_example(optimal, example)
    size = np.abs(example.floats() / units).max()
    least = min(
        _LEAST_SIZE, *np.abs(np.concatenate([weights, theta])[np.tile(weights != 0, 2)]) / 2
    )

    builder = ProgramBuilder(*_header(sides, difference, features.named(units * size), least))
    height, width = rows.shape

    def criteria() -> tuple[str, ...]:
        return features.names

    def statements() -> list[str]:
        quoted = (constraints.quotes(system, [row]) for row in range(height))
        return [" and ".join(quote.text for quote in quotes) for quotes in quoted]

    def flags(name: str, allowed: Bools) -> Ints:
        return builder.variables(name, width, criteria, lower=0, upper=allowed, integer=True)

    def rule(name: str, *terms: Term, lower: float = -np.inf, upper: float = np.inf) -> None:
        builder.constraints(name, width, criteria, *terms, lower=lower, upper=upper)

    signs = features.signs
    weight = builder.variables(
        "weight", width, criteria, lower=-1.0 * (signs <= 0), upper=1.0 * (signs >= 0)
    )
    scale = builder.variables("scale", 1, lambda: ["weights"], lower=least, upper=1)
    multiplier = builder.variables("multiplier", height, statements, lower=0, upper=1)
    tight = builder.variables("tight", height, statements, lower=0, upper=1, integer=True)
    reach = np.abs(rows).sum(axis=0)
    mix = builder.variables("mix", width, criteria, lower=-reach, upper=reach)
    positive, negative = (
        flags("positive", signs >= 0),
        flags("negative", signs <= 0),
    )

    slack = dense(rows, weight), dense(-bounds[:, None] / size, scale)
    most_slack = np.abs(rows).sum(axis=1)
    builder.constraints("statement", height, statements, *slack, lower=0)
    builder.constraints(
        "no_slack_if_tight", height, statements, *slack, each(tight, most_slack), upper=most_slack
    )
    builder.constraints(
        "multiplier_only_if_tight", height, statements, each(multiplier), each(tight, -1), upper=0
    )
    rule("mix_of_statements", dense(rows.T, multiplier), each(mix, -1), lower=0, upper=0)
    rule("one_sign", each(positive), each(negative), upper=1)
    for side, name, same, other in (
        (1, "positive", positive, negative),
        (-1, "negative", negative, positive),
    ):
        rule(f"weight_{name}", each(weight, side), each(same, -least), each(other), lower=0)
        # A direction holds a weight at 0 against a mix that points the other way.
        held = reach * (signs == side)
        terms = each(mix, side), each(same, -least - held), each(other, reach - held)
        builder.constraints(f"mix_{name}", width, criteria, *terms, lower=-held)
        if optimal.within is not None:
            low, high = _ratio_bounds(float(optimal.within), weights, theta, units)
            for end, ratio, way in ("least", low, 1), ("most", high, -1):
                off = reach + ratio
                terms = each(mix, way * side), each(weight, -way * side * ratio), each(same, -off)
                builder.constraints(f"{end}_rescaling_{name}", width, criteria, *terms, lower=-off)
    if difference is not None:
        row = polyhedron.alike(difference.numerators[None]).balanced[0]
        builder.constraints(
            "not_better", 1, lambda: [" against ".join(sides)], dense(row, weight), upper=0
        )
    return builder.build()


def _scaled_example(optimal: OptimalSet, point: Vector) -> tuple[Floats, Floats]:
    """A point's weights and mix θ in balanced units, well inside their unit boxes."""
    polyhedron = optimal.system.polyhedron
    units = polyhedron.balanced[2]
    scaling = mildest_scaling(polyhedron, point, optimal.within)
    assert scaling is not None
    rows = polyhedron.rows[scaling.tight].astype(np.float64) * units
    multipliers = scaling.mix * np.abs(rows).max(axis=1)
    weights = point.floats() / units
    return weights / np.abs(weights).max() / 2, scaling.mix @ rows / multipliers.max() / 2


def _ratio_bounds(
    within: float, weights: Floats, theta: Floats, units: Floats
) -> tuple[Floats, Floats]:
    """Bounds on θ_j / w_j in balanced units. In the user's they are c and K²·c, for one c."""
    used = weights != 0
    common = (theta[used] / weights[used] / units[used] ** 2).min()
    return common * units**2, common * units**2 * within**2


def _header(
    sides: tuple[str, str], difference: Vector | None, units: dict[str, float], least: float
) -> list[str]:
    title, meaning = "rescale-optimal weights", "Every feasible point is rescale-optimal."
    if difference is not None:
        title = f"rescale: a counterexample to {sides[0]} > {sides[1]}"
        meaning = (
            f"The model is infeasible exactly when {sides[0]} > {sides[1]} under every rescaling."
        )
    return [
        title,
        meaning,
        f"A weight or mix that is not 0 is at least {least:.3g} in size.",
        "A criterion's weight in its own units is weight / scale, times:",
        *(f"  {name}: {unit!r}" for name, unit in units.items()),
    ]
