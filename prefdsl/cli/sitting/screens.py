"""A sitting in the user's words: the questions, the statements that answer them, and the result."""

from collections.abc import Sequence

from prefdsl.compiler.queries.asking.contest import Pair
from prefdsl.compiler.queries.asking.turns import Turn
from prefdsl.frontend.names import write_name
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.points import Points
from prefdsl.ir.wording import counted, listed
from prefdsl.render.blocks import Block, Heading, Sentence, Table, some
from prefdsl.render.chances import chance_text

_NAMES_SHOWN = 6
_UNKNOWN = "not known"
_HOW_SURE = {
    True: Sentence("A single slip among them is unlikely to have changed that."),
    False: Sentence("Not every answer could be checked, so one slip may have changed it.", "doubt"),
    None: Sentence("It rests on the file as it stands, which has no typed comparison to check."),
}


def question(turn: Turn, pair: Pair, criteria: Sequence[Criterion], number: int) -> list[Block]:
    aside = f"question {number}; {_progress(turn)}"
    blocks: list[Block] = [Heading("Which is better?", aside)]
    if turn.is_repeat:
        blocks.append(Sentence("Once more, as no other pair tests this answer well. Look afresh."))
    elif pair.is_made_up:
        rest = ", and alike in all else" * (len(pair.differing) < len(criteria))
        blocks.append(Sentence(f"These two are made up{rest}.", "aside"))
    return [*blocks, side_by_side(pair, criteria)]


def side_by_side(pair: Pair, criteria: Sequence[Criterion]) -> Table:
    columns = pair.differing if pair.is_made_up else range(len(criteria))
    rows = [
        (label(criteria[at]), *(with_unit(pair.sides, side, at, criteria[at]) for side in (0, 1)))
        for at in columns
    ]
    names = pair.sides.names or ("this", "that")
    return Table(("", f"1: {names[0]}", f"2: {names[1]}"), rows)


def label(criterion: Criterion) -> str:
    return (
        f"{criterion.name} (near {criterion.near.target:f})" if criterion.near else criterion.name
    )


def with_unit(points: Points, row: int, column: int, criterion: Criterion) -> str:
    cell = points.cell(row, column, criterion)
    if points.is_unknown[row, column] and cell == "?":
        return _UNKNOWN
    return f"{cell} {criterion.unit}".rstrip()


def statement(pair: Pair, reply: str, criteria: Sequence[Criterion], by: str | None) -> str:
    """For the reply 1, 2 or =."""

    def side(row: int) -> str:
        if not pair.is_made_up:
            return write_name(pair.sides.names[row])
        cells = ((criteria[at], pair.sides.cell(row, at, criteria[at])) for at in pair.differing)
        entries = (
            f"{write_name(each.name)} = {write_name(cell) if each.levels else cell}"
            for each, cell in cells
        )
        return f"({', '.join(entries)})"

    left, right = (side(1), side(0)) if reply == "2" else (side(0), side(1))
    whose = "" if by is None else f" by {write_name(by)}"
    return f"prefer {left} {'~' if reply == '=' else '>'} {right}{whose}"


def winner(turn: Turn) -> list[Block]:
    """Under a set of functions."""
    proof = Sentence("No scoring of this model's kind that fits your answers puts another ahead.")
    blocks: list[Block] = [_best(turn), proof, _HOW_SURE[turn.is_checked]]
    if turn.pair:
        blocks.append(Sentence("You can stop here. Further questions order the others.", "aside"))
    return blocks


def _best(turn: Turn) -> Sentence:
    return Sentence(f"The best, by your answers so far: {listed(turn.best)}.", "good")


def ending(turn: Turn, sure: float, *, has_skipped: bool) -> list[Block]:
    """When there is no further question."""
    other = "no other comparison than those you skipped" if has_skipped else "no comparison"
    if turn.chance is None:
        rest = [] if turn.best else standing(turn)
        return [Sentence(f"There is nothing left to ask: {other} is open."), *rest]
    if turn.chance >= sure:
        why = f"The questions stop at {100 * sure:g}%. With --sure you can ask for more."
        return [Sentence(f"Most likely the best: {_likeliest(turn)}.", "good"), Sentence(why)]
    why = f"That is short of {100 * sure:g}%, but {other} would tell much more."
    return [*standing(turn), Sentence(why)]


def standing(turn: Turn) -> list[Block]:
    """Where a sitting that ends at this turn leaves the decision."""
    running = Sentence(f"Still in the running: {some(turn.candidates, _NAMES_SHOWN)}.")
    if turn.chance is not None:
        return [running, Sentence(f"In the lead: {_likeliest(turn)}.", "doubt")]
    if turn.aim == "check" and len(turn.candidates) == 1:
        return [Sentence("The checks are not over. Run `ask` again to finish them.", "doubt")]
    return [_best(turn) if turn.best else running]


def _likeliest(turn: Turn) -> str:
    return f"{listed(turn.best)}, with a probability of {chance_text(turn.chance or 0)}"


def _progress(turn: Turn) -> str:
    if turn.best and turn.chance is None:
        return f"{some(turn.best, _NAMES_SHOWN)} first; now the order of the rest"
    left = f"{counted(len(turn.candidates), 'candidate')} left"
    if turn.aim == "check":
        return f"{left}; a check of earlier answers"
    return left if turn.chance is None else f"{left}, the leader at {chance_text(turn.chance)}"
