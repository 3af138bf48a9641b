"""A model's part of the page, for one group in full."""

from prefdsl.compiler.models.base import Model
from prefdsl.ir.diagnostics import PrefError
from prefdsl.render.blocks import Block, Sentence, as_sentence
from prefdsl.render.run import line_of, no_answer
from prefdsl.report.answers import add_answer
from prefdsl.report.markup import Markup
from prefdsl.report.views import Findings
from prefdsl.results.run import Result

_VIEWS = {
    "conflicts": "Conflicts",
    "best": "The best",
    "chances": "The chances",
    "rank": "Ranking",
    "sort": "Classes",
    "compare": "Comparison",
    "explain": "Why this score",
    "improve": "What would be enough",
    "sensitivity": "How far the weights can move",
    "fit": "What the model learnt",
    "dominance": "Which is better than which",
}
"""In the order of the page."""
_TITLES = _VIEWS | {
    "expect": "Expectation",
    "admits": "Are these weights admitted?",
    "tradeoff": "Trade-off",
    "question": "What to ask next",
    "accuracy": "Accuracy on unseen statements",
    "consensus": "What the people agree on",
}
_MOST_PLOTTED_COMPARISONS = 20


def add_model(page: Markup, found: Findings, *, sorts: bool) -> None:
    """The views that every model has, and then the spec's other questions."""
    told: set[object] = set()
    kinds = sorted(found.views, key=lambda kind: (sorts and kind != "sort", [*_VIEWS].index(kind)))
    for kind in kinds:
        view = found.views[kind]
        if view is not None:
            page.heading(3, _TITLES[kind])
        if isinstance(view, PrefError):
            page.blocks(_causes("Not shown", view))
        elif view is not None:
            add_answer(page, view, found.model, told)
            if not view.settled and kind in found.cut_short:
                words = f"The report stopped this search early; `query {kind}` searches further."
                page.blocks([Sentence(words, "aside")])
    if found.failure:
        page.heading(3, _TITLES["fit"])
        page.blocks(_causes("Nothing", found.failure))
    if skipped := [f"`query {kind}`" for kind in kinds if found.views[kind] is None]:
        words = f"These take a long search, and are shown only on request: {', '.join(skipped)}."
        page.blocks([Sentence(words, "aside")] * (not found.is_added))
    for count, result in enumerate(found.others):
        add_result(page, result, found.model, told, plotted=count < _MOST_PLOTTED_COMPARISONS)


def add_heading(page: Markup, result: Result) -> None:
    title = _TITLES.get(result.query, result.query.capitalize())
    page.heading(3, title, line_of(result) if result.line else "")


def add_result(
    page: Markup, result: Result, model: Model, told: set[object], *, plotted: bool = True
) -> None:
    add_heading(page, result)
    if result.answer is None:
        page.blocks([no_answer(result)])
    else:
        add_answer(page, result.answer, model, told, plotted=plotted)


def _causes(lead: str, error: PrefError) -> list[Block]:
    return [Sentence(f"{lead}: {as_sentence(one.message)}", "doubt") for one in error.diagnostics]
