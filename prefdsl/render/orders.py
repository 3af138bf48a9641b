"""The answers that speak of all the alternatives, in words and tables."""

from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Cell, Sentence, Table, some
from prefdsl.render.chances import chance_text
from prefdsl.render.columns import columns_of
from prefdsl.render.comparisons import threshold_blocks
from prefdsl.render.posteriors import in_percent
from prefdsl.results.hasse import hasse
from prefdsl.results.order import Best, Dominance, PlaceRange, Question, Ranking, Sorting
from prefdsl.results.scores import Scores

_MOST_NAMES = 30
_BEST = {
    "statements": ("Certainly the best, or tied for it", "Possibly the best", ""),
    "maximum margin": (
        "The best under every rescaling, or tied for it",
        "The best under some rescaling",
        "This rests on maximum margin as well as on the statements. `cone` shows what they"
        " alone settle.",
    ),
    "one function": (
        "The best under this one function",
        "",
        "This rests on one fitted function, and others may agree with the statements as well."
        " `cone` or `robust` shows what the statements alone settle.",
    ),
}


def dominance_blocks(answer: Dominance) -> list[Block]:
    names, matrix = answer.relations.names, answer.relations.matrix
    pairs = len(names) * (len(names) - 1) // 2
    decided = answer.relations.decided()
    unknown = len(answer.relations) - decided
    tally = f"{decided:,} of {counted(pairs, 'pair')} decided, {pairs - decided - unknown:,} open"
    blocks: list[Block] = [
        Sentence(f"{tally}, {unknown:,} unknown.", "doubt") if unknown else Sentence(f"{tally}.")
    ]
    if not decided:
        return blocks
    diagram = hasse(matrix)
    labels = [" ~ ".join(names[row] for row in rows) for rows in diagram.nodes]
    below: dict[bool, list[list[str]]] = {strict: [[] for _ in labels] for strict in (True, False)}
    for link in diagram.links:
        below[link.strict][link.upper].append(names[diagram.nodes[link.lower][0]])
    rows: list[tuple[Cell, ...]] = []
    for node, (label, layer) in enumerate(zip(labels, diagram.layers, strict=True)):
        links = [
            f"{symbol} {some(lower, _MOST_NAMES)}"
            for symbol, lower in ((">", below[True][node]), (">=", below[False][node]))
            if lower
        ]
        is_first = not node or diagram.layers[node - 1] != layer
        rows.append((layer + 1 if is_first else None, label, "; ".join(links)))
    has_weak = any(below[False])
    lead = "Pairs that follow from these are left out, as A over C from A over B and B over C."
    return [
        *blocks,
        Sentence(lead, "aside"),
        Table(
            (
                "layer",
                "alternative",
                "better than (>), or at least as good as (>=)" if has_weak else "better than",
            ),
            rows,
        ),
    ]


def ranking_blocks(answer: Ranking) -> list[Block]:
    blocks: list[Block] = [Table.of(in_percent(columns_of(answer), answer), bar="score")]
    if any(isinstance(place, PlaceRange) and place.unknown for place in answer.ranking):
        words = "Where `unknown` says yes, the two ranks are only bounds on the true range."
        words += " With a long --time-limit, `query rank` searches further."
        blocks.append(Sentence(words, "doubt"))
    if answer.has_unknown_cells:
        words = (
            "A cell that is not known gets the mean of its scores. `lowest` and `highest` are the"
            " scores with such cells at their worst and at their best."
        )
        blocks.append(Sentence(words, "aside"))
    return blocks


def sorting_blocks(answer: Sorting | Scores) -> list[Block]:
    return [
        Table.of(in_percent(columns_of(answer), answer), bar="score"),
        *threshold_blocks(answer.thresholds),
    ]


def best_blocks(answer: Best) -> list[Block]:
    def names(members: tuple[str, ...]) -> str:
        return some(members, _MOST_NAMES) or ("none" if answer.settled else "none found")

    necessary, possible, caveat = _BEST[answer.rests_on]
    necessary = "The best under the mean function" if answer.first else necessary
    blocks: list[Block] = [Sentence(f"{necessary}: {names(answer.necessary)}")]
    if possible:
        blocks.append(Sentence(f"{possible}: {names(answer.possible)}"))
        blocks.append(Sentence(f"Beaten by no other: {names(answer.undominated)}"))
    if caveat and not answer.first:
        blocks.append(Sentence(caveat, "aside"))
    if answer.unknown:
        blocks.append(Sentence(f"Unknown: {names(answer.unknown)}", "doubt"))
    return blocks


def question_blocks(answer: Question) -> list[Block]:
    best = [Sentence(f"The best, by the statements: {some(answer.best)}.")] if answer.best else []
    if answer.likeliest and answer.chance:
        likely = f"{some(answer.likeliest)}, with a probability of {chance_text(answer.chance)}"
        best = [Sentence(f"Most likely the best: {likely}.")]
    if answer.left is None:
        why = "would tell much" if answer.likeliest else "is open"
        return [*best, Sentence(f"There is nothing left to ask: no comparison {why}.")]
    aim = "which is the best" if answer.goal == "best" else "the order"
    return [
        *best,
        Sentence(f"Ask next: which is better, {answer.left} or {answer.right}?"),
        Sentence(f"The answer does most to settle {aim}.", "aside"),
    ]
