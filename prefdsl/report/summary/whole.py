"""The summary that suits a spec, with its exclusions and cautions."""

from prefdsl.render.blocks import Sentence
from prefdsl.render.chances import chance_text
from prefdsl.render.present import answer_blocks
from prefdsl.report.study import Study
from prefdsl.report.summary.cautions import CAUTION, add_cautions, add_exclusions
from prefdsl.report.summary.decision import decision_summary
from prefdsl.report.summary.parts import MOST_NAMED, Summary, heaviest_text, tag, under
from prefdsl.report.summary.sorting import sorting_summary
from prefdsl.report.summary.survey import survey_summary
from prefdsl.results.fit import Accuracy, Fit
from prefdsl.results.run import Run


def summary_of(study: Study, run: Run) -> Summary:
    summary = _answer(study)
    _add_accuracy(summary, study)
    add_exclusions(summary, study)
    add_cautions(summary, study, run)
    if any(sentence.tone == "bad" for sentence in summary.rows.get(CAUTION, ())):
        summary.rows = {CAUTION: summary.rows[CAUTION], **summary.rows}
        if summary.tone != "bad":
            summary.headline, summary.tone = f"Provisional: {summary.headline}", "doubt"
    return summary


def _answer(study: Study) -> Summary:
    spec = study.spec
    if not spec.models:
        return Summary("No answer: the spec needs a line such as `model m = uta`", "bad")
    if study.polls:
        if all(len(poll.left_out) == len(study.people) for poll in study.polls.values()):
            return Summary("No answer for any of the people", "bad")
        return survey_summary(study)
    if all(found.failure for found in study.every):
        has_conflict = any("conflicts" in found.views for found in study.every)
        return Summary("No answer" + ": the statements contradict each other" * has_conflict, "bad")
    if not spec.candidates:
        return _weights_summary(study)
    return sorting_summary(study) if study.sorts else decision_summary(study)


def _weights_summary(study: Study) -> Summary:
    """With no alternatives there are only the weights, and the spec's own questions."""
    summary = Summary("What the statements imply")
    for found in reversed(study.every):
        fit, whose = found.get("fit", Fit), under(found, study.every)
        shares = fit and (fit.unique or not found.is_set) and (fit.shares or fit.weights)
        if shares and any(shares.values()):
            heaviest = sorted(shares.items(), key=lambda item: -item[1])[:MOST_NAMED]
            summary.headline = f"Most weight goes to {heaviest_text(shares)}{whose}"
            summary.caption = f"The weights{whose}"
            summary.bars = [(name, share, f"{share:.0%}") for name, share in heaviest]
    asked = [(found, one) for found in study.every for one in found.others if one.answer]
    asked = [(found, one) for found, one in asked if one.query in ("compare", "tradeoff")]
    for found, result in asked[:MOST_NAMED]:
        assert result.answer is not None
        blocks = answer_blocks(result.answer)[: 1 + bool(result.answer.on)]
        words = " ".join(block.text for block in blocks if isinstance(block, Sentence))
        summary.add("Asked", words.removesuffix(".") + under(found, study.every))
    summary.add("Asked", "More follow below" * (len(asked) > MOST_NAMED), "aside")
    return summary


def _add_accuracy(summary: Summary, study: Study) -> None:
    for result in study.asked:
        found = result.answer
        if not isinstance(found, Accuracy) or (study.polls and result.group is not None):
            continue
        whose = tag(result.model, len(study.spec.models))
        if found.hit_rate is not None:
            hits, what, guess = found.hit_rate, "choices", "chance"
        elif found.accuracy is not None:
            hits, what, guess = found.accuracy, "examples", "the commonest class"
        else:
            continue
        words = f"The model predicts {chance_text(hits)} of the {what} that it has not seen"
        summary.add("How sure", f"{words}; {guess} gives {chance_text(found.baseline)}{whose}")
