"""A whole run for reading: each query under its heading, and a summary."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import groupby

from prefdsl.ir.catalog import QUERY_KINDS
from prefdsl.ir.diagnostics import Diagnostic
from prefdsl.ir.wording import counted
from prefdsl.render.blocks import Block, Heading, Sentence, Tone
from prefdsl.render.diagnostics import place
from prefdsl.render.exclusions import exclusion_blocks, exclusion_reminder
from prefdsl.render.notes import closing_blocks, closing_notes
from prefdsl.render.present import answer_blocks, caveat_blocks, present
from prefdsl.results.base import Answer
from prefdsl.results.comparison import Comparison, Expectation
from prefdsl.results.envelope import GroupDiagnostic
from prefdsl.results.fit import Fit
from prefdsl.results.run import Result, Run

GROUPS_IN_FULL = 3
"""With more groups than this, a query gets one table, and a kind of error this many examples."""


def blocks_of(subject: Answer | Result | Run) -> list[Block]:
    """Any result as it displays in Python, where errors have no stream of their own."""
    if isinstance(subject, Answer):
        return [*present(subject), *map(problem, subject.warnings)]
    if isinstance(subject, Result):
        body: list[Block] = blocks_of(subject.answer) if subject.answer else [no_answer(subject)]
        return [Heading(subject.query, _aside(subject, subject.model)), *body]
    problems = [problem(diagnostic) for diagnostic in shown_diagnostics(subject)]
    blocks = list(run_blocks(subject))
    return [*blocks, Heading("diagnostics"), *problems] if problems else blocks


def run_blocks(run: Run) -> Iterator[Block]:
    if not run.asked:
        yield Sentence("The spec asks nothing. Add a line such as `query rank`.", "aside")
    models = {
        model.name: model.name if model.name == model.kind else f"{model.name} = {model.kind}"
        for model in run.spec.models
    }
    told: set[object] = set()
    in_full = len({result.group for result in run.asked} - {None}) <= GROUPS_IN_FULL
    after_a_pass, closing = False, closing_notes(run.asked, in_full=in_full)
    for _, line in groupby(run.asked, key=lambda result: (result.file, result.line)):
        results = list(line)
        first = results[0]
        if not in_full and first.group is not None:
            from prefdsl.render.groups import group_blocks  # slow to import

            yield Heading(first.query, _aside(first, models[first.model], with_group=False))
            answered = next((result for result in results if result.answer), first)
            yield from group_blocks(results)
            yield from _exclusions(answered, told)
            continue
        for result in results:
            answer, aside = result.answer, _aside(result, models[result.model])
            passed = isinstance(answer, Expectation) and bool(answer.passed)
            if not (passed and after_a_pass):
                yield Heading(result.query, "" if passed else aside)
            after_a_pass = passed
            if isinstance(answer, Expectation) and passed:
                yield Sentence(f"Passed: {answer.text}  ({aside})", "good")
            elif answer:
                is_fit = isinstance(answer, Fit)
                spec = run.spec.seen_by(result.model, result.group) if is_fit else None
                yield from answer_blocks(answer, spec, result.model)
            yield from _exclusions(result, told)
            yield from (
                _new_caveats(result, answer, told, closing) if answer else [no_answer(result)]
            )
    if closing:
        yield Heading("notes")
        yield from closing_blocks(closing)
    if totals := list(summary(run, in_full)):
        yield Heading("summary")
        yield from totals


def shown_diagnostics(run: Run) -> list[Diagnostic]:
    """All of them, except that hundreds of groups with one kind of error show a few examples."""
    seen: Counter[str] = Counter()
    shown = []
    for diagnostic in run.diagnostics:
        seen[diagnostic.code] += isinstance(diagnostic, GroupDiagnostic)
        if not isinstance(diagnostic, GroupDiagnostic) or seen[diagnostic.code] <= GROUPS_IN_FULL:
            shown.append(diagnostic)
    hint = "--group VALUE shows one group's in full, and --json has them all"
    return shown + [
        Diagnostic(code, f"{count - GROUPS_IN_FULL:,} more like these, in other groups", hint=hint)
        for code, count in seen.items()
        if count > GROUPS_IN_FULL
    ]


def line_of(result: Result) -> str:
    return f"{result.file}:{result.line}" if result.file else f"line {result.line}"


def _aside(result: Result, model: str, *, with_group: bool = True) -> str:
    group = f", group {result.group}" if with_group and result.group is not None else ""
    return f"{line_of(result)}, model {model}{group}"


def no_answer(result: Result) -> Sentence:
    return Sentence(f"No answer, because of the error [{result.error}].", "bad")


def problem(diagnostic: Diagnostic) -> Sentence:
    tone: Tone = "bad" if diagnostic.severity == "error" else "doubt"
    where = f"{place(diagnostic.span)}: " if diagnostic.span else ""
    hint = f" ({diagnostic.hint})" if diagnostic.hint else ""
    return Sentence(f"{where}{diagnostic.severity}: {diagnostic.message}{hint}", tone)


def _exclusions(result: Result, told: set[object]) -> list[Block]:
    """In full once, and then in brief wherever a reader would miss them or they are named."""
    answer, kind = result.answer, QUERY_KINDS.get(result.query)
    if not (answer and answer.excluded):
        return []
    if answer.excluded not in told:
        told.add(answer.excluded)
        return exclusion_blocks(answer.excluded)
    sides = (answer.left, answer.right) if isinstance(answer, Comparison) else ()
    named = [each for each in answer.excluded if each.name in sides]
    missed = answer.excluded if kind and kind.needs != "nothing" else named
    return [exclusion_reminder(missed)] if missed else []


def _new_caveats(
    result: Result, answer: Answer, told: set[object], closing: Container[str]
) -> Sequence[Block]:
    """Every answer of a model carries the same caveats, and a reader needs them once."""

    def is_new(caveat: object) -> bool:
        key = result.model, result.group, caveat
        known = key in told
        told.add(key)
        return not known

    notes = tuple(note for note in answer.notes or () if note not in closing and is_new(note))
    if not answer.dropped or is_new(answer.dropped):
        return caveat_blocks(Answer(dropped=answer.dropped, notes=notes, outside=answer.outside))
    reminder = "With the conflicts mended as above."
    return [
        Sentence(reminder, "aside"),
        *caveat_blocks(Answer(notes=notes, outside=answer.outside)),
    ]


def summary(run: Run, in_full: bool) -> Iterator[Sentence]:
    if not in_full and (groups := len({result.group for result in run.asked} - {None})):
        failed = len(run.groups_left_short)
        words = f"{counted(groups, 'group')}: {groups - failed:,} answered every query"
        yield Sentence(f"{words}, {failed:,} did not." if failed else f"{words}.")
    answers = [result.answer for result in run.asked if result.answer]
    tests = Counter(answer.passed for answer in answers if isinstance(answer, Expectation))
    if tests:
        words_for = {True: "passed", False: "failed", None: "unknown"}
        counts = [f"{tests[key]:,} {word}" for key, word in words_for.items() if tests[key]]
        tone: Tone = "bad" if tests[False] else "doubt" if tests[None] else "good"
        yield Sentence(f"Expectations: {', '.join(counts)}.", tone)
    if doubts := sum(not answer.settled for answer in answers):
        yield Sentence(f"{counted(doubts, 'answer')} not fully settled.", "doubt")
    if missing := len(run.unanswered):
        yield Sentence(f"{counted(missing, 'query', 'queries')} not answered.", "bad")
