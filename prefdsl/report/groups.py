"""A model's part of the page, for many groups at a glance."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from prefdsl.compiler.models.base import Model
from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Sentence
from prefdsl.render.exclusions import exclusion_blocks
from prefdsl.render.groups import group_blocks
from prefdsl.render.present import present
from prefdsl.render.run import no_answer
from prefdsl.report.markup import Markup
from prefdsl.report.orders import tally_figure
from prefdsl.report.plots import answer_figures
from prefdsl.report.sections import add_heading
from prefdsl.report.weights import group_weights_figure
from prefdsl.results.base import excluded_from
from prefdsl.results.consensus import Consensus
from prefdsl.results.fit import Fit
from prefdsl.results.order import Best
from prefdsl.results.run import Result


def add_groups(
    page: Markup, spec: Spec, results: Sequence[Result], overview: Sequence[Result]
) -> None:
    """`overview` has the answers that the page needs and the spec does not ask for."""
    page.blocks(exclusion_blocks(excluded_from(spec)))
    known = [*results, *overview]
    fits = {result.group: result for result in known if result.query == "fit"}.values()
    bests = {result.group: result.answer for result in known if result.query == "best"}.values()
    learnt = [fit.answer for fit in fits if isinstance(fit.answer, Fit)]
    if fits:
        page.heading(3, "Across the groups")
        words = f"The model learnt from {len(learnt):,} of {counted(len(fits), 'group')}."
        page.blocks([Sentence(words, "plain" if len(learnt) == len(fits) else "doubt")])
    causes = Counter(fit.error for fit in fits if fit.answer is None)
    page.blocks(
        Sentence(f"In {counted(count, 'group')} it was stopped by the error [{code}].", "doubt")
        for code, count in causes.most_common()
    )
    weighed = [
        (typical, spec.seen_by(fit.model, fit.group).weight_spans(fit.model))
        for fit in fits
        if isinstance(fit.answer, Fit) and (typical := _typical_weights(fit.answer))
    ]
    if weighed:
        title = (
            "Weights" if all(fit.weights for fit in learnt) else "The middle of each weight's range"
        )
        page.figures({title: group_weights_figure(weighed)})
    if tops := Counter(name for best in bests if isinstance(best, Best) for name in best.possible):
        page.figures(
            {"Who can be on top": tally_figure(tops, "groups in which it can be the best")}
        )
    if rows := [result for result in overview if result.query == "fit" and result.answer]:
        page.blocks(group_blocks(rows), fold=True)
    for _, line in groupby(results, key=lambda result: (result.file, result.line)):
        answers = list(line)
        add_heading(page, answers[0])
        page.blocks(group_blocks(answers))


def add_across(page: Markup, model: Model, results: Sequence[Result]) -> None:
    """The answers that speak for all the people at once. `model` is that of any of them."""
    for result in results:
        add_heading(page, result)
        page.blocks(present(result.answer) if result.answer else [no_answer(result)])
        if isinstance(result.answer, Consensus) and result.answer.relations.decided():
            page.figures(answer_figures(result.answer, model))


def _typical_weights(fit: Fit) -> dict[str, float]:
    middles = {
        name: (low + high) / 2
        for name, (low, high) in (fit.ranges or {}).items()
        if low is not None and high is not None
    }
    return fit.weights or (middles if len(middles) == len(fit.ranges or ()) else {})
