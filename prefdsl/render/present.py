"""The one presentation of each result, which every medium shows."""

from pkgutil import resolve_name

from prefdsl.ir.spec import Spec
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Sentence
from prefdsl.render.exclusions import exclusion_blocks
from prefdsl.render.notes import note_blocks
from prefdsl.render.outside import outside_blocks
from prefdsl.render.posteriors import chance_blocks
from prefdsl.render.quotes import quoted
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Expectation
from prefdsl.results.fit import Fit

_PRESENTERS = {
    "Comparison": "comparisons:comparison_blocks",
    "Expectation": "comparisons:expectation_blocks",
    "Admission": "comparisons:admission_blocks",
    "Dominance": "orders:dominance_blocks",
    "Ranking": "orders:ranking_blocks",
    "Sorting": "orders:sorting_blocks",
    "Scores": "orders:sorting_blocks",
    "ExplainedScores": "explanations:explained_scores_blocks",
    "Explanation": "explanations:explanation_blocks",
    "Improvement": "explanations:improvement_blocks",
    "Sensitivity": "weights:sensitivity_blocks",
    "Tradeoff": "weights:tradeoff_blocks",
    "Chances": "chances:chances_blocks",
    "Best": "orders:best_blocks",
    "Question": "orders:question_blocks",
    "Fit": "fits:fit_blocks",
    "AdditiveFit": "fits:fit_blocks",
    "PosteriorFit": "fits:fit_blocks",
    "Accuracy": "people:accuracy_blocks",
    "Consensus": "people:consensus_blocks",
    "Conflicts": "fits:conflicts_blocks",
}
"""By the name of the class, so that a run loads only those that it needs."""


def present(answer: Answer) -> list[Block]:
    """An answer in full."""
    return answer_blocks(answer) + caveat_blocks(answer)


def answer_blocks(answer: Answer, spec: Spec | None = None, model: str = "") -> list[Block]:
    """With the spec, levels and units go by their names, and linear weights can be compared."""
    kind, given = type(answer).__name__, list[object]()
    if isinstance(answer, Fit) and spec:
        kind, given = "Fit", [spec.criteria, spec.weight_spans(model)]
    presenter = resolve_name(f"{__package__}.{_PRESENTERS.get(kind, 'generic:generic_blocks')}")
    return [*on_blocks(answer), *presenter(answer, *given), *chance_blocks(answer)]


def on_blocks(answer: Answer) -> list[Block]:
    """An expectation says it in its own text."""
    is_said = answer.on is None or isinstance(answer, Expectation)
    return [] if is_said else [Sentence(f"On {answer.on} alone.")]


def caveat_blocks(answer: Answer) -> list[Block]:
    """The excluded, the values past a range, the statements that were set aside, and the notes."""
    lead = f"Set aside to mend conflicts, {counted(len(answer.dropped or ()), 'statement')}:"
    return [
        *exclusion_blocks(answer.excluded),
        *outside_blocks(answer.outside),
        *quoted(lead, answer.dropped, "doubt"),
        *note_blocks(answer.notes or ()),
    ]
