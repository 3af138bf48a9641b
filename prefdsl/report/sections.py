"""A model's part of the page, for one group in full."""

from collections.abc import Sequence

from prefdsl.compiler.models.base import Model
from prefdsl.compiler.models.single_function import SingleFunction
from prefdsl.ir.diagnostics import ConflictError, PrefError
from prefdsl.render.blocks import Block, Sentence, Table
from prefdsl.render.columns import columns_of
from prefdsl.render.fits import as_sentence
from prefdsl.render.present import answer_blocks, caveat_blocks, on_blocks
from prefdsl.render.run import line_of, no_answer
from prefdsl.report.markup import Markup
from prefdsl.report.plots import answer_figures, score_parts
from prefdsl.report.views import VIEWS, views_of
from prefdsl.results.base import Answer, excluded_from
from prefdsl.results.comparison import Comparison, Expectation
from prefdsl.results.explanation import Sensitivity, Standing
from prefdsl.results.fit import AdditiveFit, Fit
from prefdsl.results.order import Ranking
from prefdsl.results.run import Result

_TITLES = {
    "conflicts": "Conflicts",
    "fit": "What the model learnt",
    "best": "The best",
    "rank": "Ranking",
    "sort": "Classes",
    "dominance": "Which is better than which",
    "compare": "Comparison",
    "expect": "Expectation",
    "admits": "Are these weights admitted?",
    "tradeoff": "Trade-off",
    "explain": "Why this score",
    "improve": "What would be enough",
    "sensitivity": "How far the weights can move",
    "question": "What to ask next",
    "accuracy": "Accuracy on unseen statements",
}
_MOST_PLOTTED_COMPARISONS = 20


def add_model(page: Markup, model: Model, results: Sequence[Result]) -> None:
    """The views that every model has, and then the spec's other questions."""
    others = [one for one in results if one.query not in VIEWS or (one.answer and one.answer.on)]
    answered = [one for one in results if one.query in VIEWS and one.answer and not one.answer.on]
    # `fit ranges` says all that `fit` does, and more.
    answered.sort(key=lambda one: isinstance(one.answer, Fit) and bool(one.answer.ranges))
    views = views_of(model, {one.query: one.answer for one in answered if one.answer})
    told = _shared_caveats(views.get("fit"))
    page.blocks(caveat_blocks(Answer(dropped=told.dropped, excluded=excluded_from(model.spec))))
    for kind, view in views.items():
        if isinstance(view, ConflictError) and "conflicts" in views:
            page.blocks([Sentence("The model learns nothing until this is mended.", "bad")])
            continue
        page.heading(3, _TITLES[kind])
        if isinstance(view, PrefError):
            page.blocks(
                Sentence(f"Not shown: {as_sentence(each.message)}", "doubt")
                for each in view.diagnostics
            )
        else:
            _add_answer(page, view, model, told, plotted=True)
    if (
        model.spec.points.names
        and not isinstance(views.get("fit"), PrefError)
        and "rank" not in views
    ):
        query = "dominance" if "best" in views else "best"
        words = f"At this size the alternatives are ordered only on request: add `query {query}`."
        page.blocks([Sentence(words, "aside")])
    for count, result in enumerate(others):
        add_heading(page, result)
        if result.answer is None:
            page.blocks([no_answer(result)])
        else:
            _add_answer(page, result.answer, model, told, plotted=count < _MOST_PLOTTED_COMPARISONS)


def add_heading(page: Markup, result: Result) -> None:
    page.heading(3, _TITLES.get(result.query, result.query.capitalize()), line_of(result))


def _add_answer(page: Markup, answer: Answer, model: Model, told: Answer, *, plotted: bool) -> None:
    figures = answer_figures(answer, model) if plotted else {}
    blocks = answer_blocks(answer, model.spec, model.declaration.name)
    if isinstance(answer, Ranking) and isinstance(model, SingleFunction):
        blocks = [*on_blocks(answer), _split_table(answer, model)]
    known = () if isinstance(answer, Fit) else told.notes or ()
    notes = tuple(note for note in answer.notes or () if note not in known)
    dropped = None if answer.dropped == told.dropped else answer.dropped
    if isinstance(answer, Fit):
        # The last table quotes the violated statements, which must not be folded away.
        cut = len(blocks) - (isinstance(answer, AdditiveFit) and bool(answer.violated))
        page.figures(figures)
        page.blocks(blocks[:cut], fold=True)
        page.blocks(blocks[cut:])
    else:
        is_verdict = isinstance(answer, Comparison | Expectation)
        words, tables = _before_last_table(blocks) if is_verdict else _before_first_table(blocks)
        page.blocks(words)
        page.figures(figures)
        page.blocks(tables, fold=bool(figures) and not isinstance(answer, Standing | Sensitivity))
    page.blocks(caveat_blocks(Answer(dropped=dropped, notes=notes, outside=answer.outside)))


def _split_table(ranking: Ranking, model: SingleFunction) -> Table:
    """The ranking with the parts of every score, since a plot has room for only the first."""
    table, (criteria, parts) = Table.of(columns_of(ranking)), score_parts(ranking, model)
    rows = zip(table.rows, parts.round(9).tolist(), strict=True)
    return Table((*table.headers, *criteria), [(*row, *own) for row, own in rows])


def _before_first_table(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    cut = next((at for at, block in enumerate(blocks) if isinstance(block, Table)), len(blocks))
    return blocks[:cut], blocks[cut:]


def _before_last_table(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """A verdict's last table is the one that is plotted; the others quote its reasons."""
    cut = len(blocks) - isinstance(blocks[-1], Table)
    return blocks[:cut], blocks[cut:]


def _shared_caveats(fit: Answer | PrefError | None) -> Answer:
    return Answer(dropped=fit.dropped, notes=fit.notes) if isinstance(fit, Answer) else Answer()
