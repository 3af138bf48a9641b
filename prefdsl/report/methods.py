"""The closing section: how the answers were made, and every error and warning."""

from dataclasses import replace

from prefdsl.ir.catalog import MODEL_KINDS
from prefdsl.render.blocks import Block, Sentence
from prefdsl.render.fits import statistics
from prefdsl.render.notes import closing_blocks, closing_notes
from prefdsl.render.run import GROUPS_IN_FULL, problem, shown_diagnostics, summary
from prefdsl.report.markup import Markup
from prefdsl.report.study import Study
from prefdsl.results.base import Answer
from prefdsl.results.chances import Chances
from prefdsl.results.fit import AdditiveFit
from prefdsl.results.notes import MethodNote
from prefdsl.results.run import Result, Run


def method_sentences(answer: Answer) -> list[Sentence]:
    """Those of an answer's own sentences that belong here."""
    if isinstance(answer, AdditiveFit):
        return [statistics(answer)]
    return [Sentence(answer.cases, "aside")] if isinstance(answer, Chances) else []


def add_methods(page: Markup, study: Study, run: Run) -> None:
    page.raw('<section id="method">')
    page.heading(2, "Notes on the method")
    in_full = len(study.people) <= GROUPS_IN_FULL
    page.blocks(
        [
            *summary(replace(run, asked=tuple(study.asked)), in_full),
            *map(problem, shown_diagnostics(run)),
        ]
    )
    results = list(study.asked)
    for name, poll in study.polls.items():
        results += [
            Result("fit", name, 0, fit, who) for who, fit in poll.answers.get("fit", {}).items()
        ]
    blocks: list[Block] = []
    for declared in study.spec.models:
        kind = declared.kind
        blocks.append(Sentence(f"Model {declared.name} is `{kind}`: {MODEL_KINDS[kind].summary}."))
        for (name, group), found in study.findings.items():
            answers = [view for view in found.views.values() if isinstance(view, Answer)]
            for answer in answers if name == declared.name else ():
                results.append(Result("", name, 0, answer, group))
                whose = "" if group is None or isinstance(answer, Chances) else f"For {group}: "
                blocks += [Sentence(whose + s.text, "aside") for s in method_sentences(answer)]
    if added := study.added:
        kind, chances = added.model.declaration.kind, added.get("chances", Chances)
        words = f"The report adds a `{kind}` model, to show how sure {added.name} can be"
        blocks.append(Sentence(f"{words}: {MODEL_KINDS[kind].summary}."))
        blocks += method_sentences(chances) if chances else []
    page.blocks(dict.fromkeys(blocks))
    notes = closing_notes(results, in_full=in_full).items()
    page.blocks(
        closing_blocks({n: who for n, who in notes if isinstance(n, MethodNote) or not in_full})
    )
    if not in_full:
        page.blocks([Sentence("`prefdsl report --group VALUE` shows one person in full.", "aside")])
    page.raw("</section>")
