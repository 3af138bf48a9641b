"""`fit`, `accuracy` and `conflicts` in words and tables."""

import math
from collections.abc import Mapping, Sequence

from prefdsl.ir.criteria import Criterion
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Cell, Sentence, Table, as_sentence, number, percent
from prefdsl.render.columns import weight_columns
from prefdsl.render.comparisons import threshold_blocks
from prefdsl.render.posteriors import consistency_text, population_blocks
from prefdsl.render.quotes import quoted
from prefdsl.render.violations import violation_blocks
from prefdsl.render.weights import group_weight_blocks
from prefdsl.results.conflicts import Conflicts
from prefdsl.results.fit import AdditiveFit, Fit, Piece
from prefdsl.results.posterior import PosteriorFit

_POINTS_ON_A_CURVE = 4
_MOST_POINTS = 7


def fit_blocks(
    answer: Fit, criteria: Sequence[Criterion] = (), spans: Mapping[str, float] | None = None
) -> list[Block]:
    blocks: list[Block] = []
    if answer.unique is not None:
        blocks.append(
            Sentence(
                "Rescaling the criteria changes nothing: the weights are unique."
                if answer.unique
                else "Rescaling the criteria changes the weights, within these ranges."
            )
        )
    columns = weight_columns(answer)
    for end, endless in (("lowest", "-inf"), ("highest", "inf")):
        if end in columns:
            columns[end] = [float(endless) if cell is None else cell for cell in columns[end]]
    # Weights in different units must not be drawn side by side.
    bar = "weight" if spans is not None or isinstance(answer, AdditiveFit) else None
    if spans and answer.weights:
        bar = "weight times range"
        columns[bar] = [weight * spans.get(name, 1) for name, weight in answer.weights.items()]
    blocks.append(Table.of(columns, bar))
    if answer.shares:
        shares = ", ".join(
            f"{name} {percent(part).strip()}" for name, part in answer.shares.items()
        )
        blocks.append(Sentence(f"As shares of the total weight: {shares}."))
    blocks += [*group_weight_blocks(answer.groups), *threshold_blocks(answer.thresholds)]
    if isinstance(answer, AdditiveFit):
        blocks += [
            *_marginal_blocks(answer, criteria),
            statistics(answer),
            *violation_blocks(answer),
        ]
    return blocks + population_blocks(answer)


def conflicts_blocks(answer: Conflicts) -> list[Block]:
    if answer.consistent:
        return [Sentence("The statements are consistent.", "good")]
    blocks = quoted("These statements cannot hold together:", answer.conflict, "bad")
    blocks += quoted("given these directions:", answer.directions)
    if answer.explanation:
        blocks.append(Sentence(f"Why: {as_sentence(answer.explanation)}"))
    lead = f"Dropping {counted(len(answer.drop), 'statement')} mends every conflict"
    if answer.drop_is_smallest is False:
        lead += "; it was not proved that no fewer would do"
    if answer.drop_has_rivals:
        lead += "; other sets of that size would do too"
    return blocks + quoted(f"{lead}:", answer.drop, "plain" if answer.settled else "doubt")


def _marginal_blocks(answer: AdditiveFit, criteria: Sequence[Criterion]) -> list[Block]:
    declared = {criterion.name: criterion for criterion in criteria}
    rows: list[tuple[Cell, Cell]] = []
    for name, pieces in answer.marginals.items():
        criterion = declared.get(name)
        levels = criterion.levels if criterion else ()
        stops = [float(level) for level in range(len(levels))] or _stops(pieces)
        worths = [
            f"{label}: {number(round(marginal_value(pieces, x), 3))}"
            for label, x in zip(levels or _labels(stops), stops, strict=True)
        ]
        unit = f" ({criterion.unit})" if criterion and criterion.unit else ""
        rows.append((name + unit, "   ".join(worths)))
    return [Sentence("What each value adds to the score:"), Table((), rows)]


def _stops(pieces: Sequence[Piece]) -> list[float]:
    """The knots if they tell the whole story, and else evenly spaced values."""
    knots = sorted({end for piece in pieces for end in (piece.from_, piece.to)})
    is_straight = all(len(piece.coefficients) <= 2 for piece in pieces)
    if len(knots) < 2 or (is_straight and len(knots) <= _MOST_POINTS):
        return knots
    shares = (step / _POINTS_ON_A_CURVE for step in range(_POINTS_ON_A_CURVE + 1))
    return [knots[0] * (1 - share) + knots[-1] * share for share in shares]


def _labels(stops: list[float]) -> list[str]:
    """With digits enough for the distance between them, as with years."""
    reach = max(map(abs, stops)) / (stops[-1] - stops[0]) if len(stops) > 1 else 1
    return [number(stop, 4 + max(0, int(math.log10(reach)))) for stop in stops]


def marginal_value(pieces: Sequence[Piece], x: float) -> float:
    piece = next((piece for piece in pieces if x <= piece.to), pieces[-1])
    t = (x - piece.from_) / (piece.to - piece.from_ or 1)
    return sum(coefficient * t**power for power, coefficient in enumerate(piece.coefficients))


def _agreement(answer: AdditiveFit) -> list[str]:
    facts = []
    if answer.kendall_tau is not None:
        facts.append(f"Kendall's tau {answer.kendall_tau:.3f}")
    if answer.accuracy is not None:
        facts.append(f"{answer.accuracy:.1%} of the assignments right")
    return facts


def statistics(answer: AdditiveFit) -> Sentence:
    facts = [f"Objective {answer.objective}", f"error {number(round(answer.error, 9))}"]
    if answer.epsilon is not None:
        facts.append(f"epsilon {number(answer.epsilon)}")
    if answer.gap is not None:
        facts.append(f"smallest gap {number(round(answer.gap, 9))}")
    if isinstance(answer, PosteriorFit):
        facts = [consistency_text(answer)]
    facts += _agreement(answer)
    return Sentence(f"{', '.join(facts)}.")
