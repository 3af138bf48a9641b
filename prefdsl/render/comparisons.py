"""`compare`, `expect` and `admits` in words."""

import math
from collections.abc import Mapping

from prefdsl.ir.requests import Verdict
from prefdsl.ir.wording import listed
from prefdsl.render.blocks import Block, Cell, Columns, Sentence, Table, Tone, number, percent, some
from prefdsl.render.quotes import quoted
from prefdsl.results.comparison import Admission, Comparison, Expectation, Witness

_VERDICTS = {
    Verdict.BETTER: "{0} is better than {1}",
    Verdict.WORSE: "{1} is better than {0}",
    Verdict.NOT_WORSE: "{0} is at least as good as {1}, and may be better",
    Verdict.NOT_BETTER: "{1} is at least as good as {0}, and may be better",
    Verdict.EQUAL: "{0} and {1} are equally good",
    Verdict.OPEN: "either {0} or {1} may be the better",
    Verdict.UNKNOWN: "it was not settled whether {0} or {1} is better",
}


def comparison_blocks(answer: Comparison) -> list[Block]:
    left, right, verdict = answer.left, answer.right, answer.verdict
    words = _VERDICTS[verdict].format(left, right)
    if answer.difference:
        words += f", by {number(abs(answer.difference))}"
    lead = f"{left} {verdict} {right}" if answer.settled else "Unknown"
    tone: Tone = "doubt" if verdict in (Verdict.OPEN, Verdict.UNKNOWN) else "plain"
    blocks: list[Block] = [Sentence(f"{lead}: {words}.", tone), *_reason(answer)]
    if answer.contributions:
        header = f"{left} minus {right}"
        blocks.append(Table(("criterion", header), list(answer.contributions.items()), bar=1))
    if answer.witnesses:
        blocks += [Sentence(_witness_words(answer, witness)) for witness in answer.witnesses]
        blocks.append(_witness_table(answer, answer.witnesses))
    return blocks


def expectation_blocks(answer: Expectation) -> list[Block]:
    if answer.passed:
        return [Sentence(f"Passed: {answer.text}", "good")]
    blocks: list[Block] = [
        Sentence(f"Unknown: {answer.text} was neither proved nor refuted.", "doubt")
        if answer.passed is None
        else Sentence(f"FAILED: expected {answer.text}", "bad")
    ]
    if answer.comparison:
        blocks += comparison_blocks(answer.comparison)
    if answer.classes:
        verb = "is in" if len(answer.classes) == 1 else "may be in"
        score = "" if answer.score is None else f", with a score of {number(answer.score)}"
        blocks.append(Sentence(f"It {verb} {listed(answer.classes, 'or')}{score}."))
    if answer.is_excluded:
        blocks.append(Sentence("It is excluded by a `require`."))
    elif answer.ahead and answer.rank:
        blocks.append(Sentence(f"It has rank {answer.rank:,}, behind {some(answer.ahead)}."))
    elif answer.ahead:
        words = f"Some admitted function ranks it lower. These can be ahead: {some(answer.ahead)}."
        blocks.append(Sentence(words))
    return blocks + threshold_blocks(answer.thresholds)


def admission_blocks(answer: Admission) -> list[Block]:
    if not answer.admitted:
        why = f": {answer.why_not.rstrip('.')}" if answer.why_not else ""
        lead = Sentence(f"The model does not admit these weights{why}.", "doubt")
    elif answer.scaling:
        lead = Sentence(f"Admitted: they have maximum margin {scaling_words(answer.scaling)}.")
    else:
        lead = Sentence("The model admits these weights.")
    return [lead, Table.of(by_criterion(weight=answer.weights, scaling=answer.scaling))]


def threshold_blocks(thresholds: Mapping[str, float] | None) -> list[Block]:
    if not thresholds:
        return []
    starts = [f"{name} from {number(score)}" for name, score in thresholds.items()]
    return [Sentence(f"Thresholds on the score: {', '.join(starts)}.")]


def by_criterion(**columns: Mapping[str, Cell] | None) -> Columns:
    """Mappings side by side, with those that are not given left out."""
    given = {title: values for title, values in columns.items() if values}
    names = list(dict.fromkeys(name for values in given.values() for name in values))
    return {"criterion": names} | {
        title: [values.get(name) for name in names] for title, values in given.items()
    }


def scaling_words(scaling: Mapping[str, float]) -> str:
    """Only ratios matter, so the criteria that share the commonest factor go unmentioned."""

    def sharing(factor: float) -> list[str]:
        return [name for name in scaling if math.isclose(scaling[name], factor, rel_tol=1e-6)]

    base = min(scaling.values(), key=lambda factor: (-len(sharing(factor)), factor))
    unchanged = sharing(base)
    changes = [(name, _times(scaling[name] / base)) for name in scaling if name not in unchanged]
    if not changes:
        return "in the units given"
    (first, how), *others = changes
    return "if " + listed([f"{first} is counted {how}", *(" ".join(other) for other in others)])


def _times(factor: float) -> str:
    size = max(factor, 1 / factor)
    digits = 3 + max(0, -math.floor(math.log10(size - 1)) - 1)  # 1.002 must not read as 1
    return f"{number(size, digits)} times {'larger' if factor > 1 else 'smaller'}"


def _reason(answer: Comparison) -> list[Block]:
    reason = answer.reason
    if reason is None:
        return []
    if reason.kind == "statements":
        found = quoted("Why: it follows from these statements.", reason.statements)
        return found or [Sentence("Why: it follows from the criteria's directions.")]
    if reason.kind == "margin":
        return [Sentence("Why: the statements alone leave it open; maximum margin settles it.")]
    if answer.verdict is Verdict.EQUAL:
        return [Sentence("Why: they differ on no criterion.")]
    is_left = answer.verdict in (Verdict.BETTER, Verdict.NOT_WORSE)
    winner = answer.left if is_left else answer.right
    lead = f"Why: {winner} is no worse on any criterion."
    return quoted(f"{lead} These statements make it better.", reason.statements) or [Sentence(lead)]


def _outcome(answer: Comparison, witness: Witness) -> str:
    if witness.difference == 0:
        return "they tie"
    return f"{answer.left if witness.difference > 0 else answer.right} wins"


def _witness_words(answer: Comparison, witness: Witness) -> str:
    outcome = "They tie" if witness.difference == 0 else _outcome(answer, witness)
    if witness.scaling:
        return f"{outcome} {scaling_words(witness.scaling)}."
    words = f"{outcome} under one weighting that agrees with every statement"
    if answer.dropped:
        words += " that a repair keeps"
    if witness.contributions and witness.difference:
        gains = {name: part / witness.difference for name, part in witness.contributions.items()}
        words += f"; its lead is largest on {max(gains, key=gains.__getitem__)}"
    return f"{words}."


def lead_by_criterion(witness: Witness) -> dict[str, float] | None:
    """On a scale from 0, for the worst possible alternative, to 1 for the best."""
    parts, total = witness.contributions, witness.total_weight or 1.0
    return parts and {name: round(part / total, 12) for name, part in parts.items()}


def _witness_table(answer: Comparison, witnesses: tuple[Witness, ...]) -> Table:
    headers, mappings = ["criterion"], {}
    for witness in witnesses:
        shares = witness.shares or witness.weights
        parts: dict[str, Mapping[str, Cell] | None] = {
            f"weight when {_outcome(answer, witness)}": {
                name: percent(share) for name, share in shares.items()
            },
            "scaling": witness.scaling,
            "difference": lead_by_criterion(witness),
        }
        for header, values in parts.items():
            if values:
                headers.append(header)
                mappings[str(len(headers))] = values
    return Table(headers, Table.of(by_criterion(**mappings)).rows)
