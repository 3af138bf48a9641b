"""One answer on the page: its words, its plots, and the tables behind them."""

from dataclasses import replace
from typing import Any

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.render.blocks import Block, Sentence, Table
from prefdsl.render.columns import columns_of
from prefdsl.render.posteriors import in_percent
from prefdsl.render.present import answer_blocks, caveat_blocks, on_blocks
from prefdsl.render.violations import MOST_LISTED, violation_blocks, violations_table
from prefdsl.report.leaders import unassigned
from prefdsl.report.markup import Markup
from prefdsl.report.methods import method_sentences
from prefdsl.report.plots import answer_figures, score_parts
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Comparison, Expectation
from prefdsl.results.consensus import Consensus
from prefdsl.results.explanation import Standing
from prefdsl.results.fit import AdditiveFit, Fit
from prefdsl.results.notes import MethodNote
from prefdsl.results.order import Ranking, Sorting

_MOST_CLASHES = 3


def add_answer(
    page: Markup, answer: Answer, model: Model, told: set[object], *, plotted: bool = True
) -> None:
    """`told` has the caveats that this part of the page has shown, and gains the new ones."""
    is_plotted = plotted and not (isinstance(answer, Consensus) and not answer.relations.decided())
    figures = answer_figures(answer, model) if is_plotted else {}
    blocks = _blocks(answer, model)
    cut = 0 if isinstance(answer, Fit) else _before_the_plot(answer, blocks)
    page.blocks(blocks[:cut])
    page.figures(figures)
    if isinstance(answer, AdditiveFit):
        _add_fit(page, answer, blocks, has_statements=not model.spec.groups)
    elif isinstance(answer, Consensus) and answer.clashes:
        _add_clashes(page, answer, blocks[cut:])
    else:
        is_needed = isinstance(answer, Standing | Sorting) or not figures
        (page.blocks if is_needed else page.folded)(blocks[cut:])
    notes = [note for note in answer.notes or () if not isinstance(note, MethodNote)]
    dropped = None if answer.dropped in told else answer.dropped
    new = tuple(note for note in notes if note not in told)
    told.update((answer.dropped, *notes))
    page.blocks(caveat_blocks(Answer(dropped=dropped, notes=new, outside=answer.outside)))


def _blocks(answer: Answer, model: Model) -> list[Block]:
    """Without the words on method, which close the page."""
    if isinstance(answer, Sorting):
        new = set(unassigned(model.spec.written or model.spec))
        rows: Any = sorted(answer.assignments, key=lambda row: row.name not in new)
        answer = replace(answer, assignments=tuple(rows))
    blocks, method = (
        answer_blocks(answer, model.spec, model.declaration.name),
        method_sentences(answer),
    )
    if isinstance(answer, Ranking) and isinstance(model, SingleFunction):
        words = [block for block in blocks[bool(answer.on) :] if isinstance(block, Sentence)]
        return [*on_blocks(answer), _split_table(answer, model), *words]
    return [block for block in blocks if block not in method]


def _add_fit(page: Markup, fit: AdditiveFit, blocks: list[Block], *, has_statements: bool) -> None:
    """The violated statements must not be folded away."""
    violations = violation_blocks(fit)
    page.folded([block for block in blocks if block not in violations])
    if len(fit.violated) > MOST_LISTED:
        lead, _, widest = violations
        page.blocks([lead, Sentence("The widest misses:"), widest])
        page.folded([violations_table(fit)], "All the violated statements")
    elif fit.violated or has_statements:
        page.blocks(violations)


def _add_clashes(page: Markup, answer: Consensus, blocks: list[Block]) -> None:
    """Each is a sentence and its statements."""
    start = len(blocks) - 2 * len(answer.clashes or ())
    clashes = blocks[start:]
    page.folded(blocks[:start])
    page.blocks(clashes[: 2 * _MOST_CLASHES])
    page.folded(clashes[2 * _MOST_CLASHES :], "More clashes")


def _split_table(ranking: Ranking, model: SingleFunction) -> Table:
    """The ranking with the parts of every score, since a plot has room for only the first."""
    table = Table.of(in_percent(columns_of(ranking), ranking))
    criteria, parts = score_parts(ranking, model)
    rows = zip(table.rows, parts.round(9).tolist(), strict=True)
    return Table((*table.headers, *criteria), [(*row, *own) for row, own in rows])


def _before_the_plot(answer: Answer, blocks: list[Block]) -> int:
    """How many blocks come first. A verdict's last table is plotted; its others quote reasons."""
    if isinstance(answer, Comparison | Expectation):
        return len(blocks) - isinstance(blocks[-1], Table)
    if isinstance(answer, Consensus):
        return 1 + bool(answer.left_out)
    return next((at for at, block in enumerate(blocks) if isinstance(block, Table)), len(blocks))
