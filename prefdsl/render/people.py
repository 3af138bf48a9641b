"""The answers that can speak for all the people at once: `accuracy` and `consensus`."""

from prefdsl.ir.wording import counted, listed
from prefdsl.render.blocks import Block, Cell, Sentence, Table, some
from prefdsl.render.orders import dominance_blocks
from prefdsl.render.quotes import quoted
from prefdsl.results.consensus import Consensus
from prefdsl.results.fit import Accuracy

_MOST_NAMES = 30


def accuracy_blocks(answer: Accuracy) -> list[Block]:
    what = counted(answer.tasks, "task") if answer.tasks else "statements"
    whose = f" of {_people(answer.people)}" if answer.people else ""
    how = f"held out of the fit, in {counted(answer.folds, 'fold')}"
    blocks: list[Block] = [
        *_left_out(answer.left_out),
        Sentence(f"On {what}{whose} {how if answer.folds else 'under `holdout`'}:"),
        Table(("measure", "value", "standard error", "baseline"), _measures(answer)),
    ]
    if answer.confusion:
        classes = next(iter(answer.confusion.values()))
        rows: list[list[Cell]] = [[name, *row.values()] for name, row in answer.confusion.items()]
        blocks.append(Sentence("The examples by their stated class, and where the fit puts them:"))
        blocks.append(Table(("stated", *classes), rows))
    return blocks


def _measures(answer: Accuracy) -> list[tuple[Cell, ...]]:
    rows: list[tuple[Cell, ...]] = []
    if answer.hit_rate is not None:
        figures = f"{answer.hit_rate:.1%}", f"{answer.standard_error:.1%}"
        rows.append(("choices predicted", *figures, f"{answer.baseline:.1%} by chance"))
    if answer.kendall_tau is not None:
        error = answer.kendall_tau_standard_error or answer.standard_error
        rows.append(("Kendall's tau", f"{answer.kendall_tau:.3f}", f"{error:.3f}", "0 by chance"))
    if answer.accuracy is not None:
        error = answer.accuracy_standard_error or answer.standard_error
        baseline = f"{answer.accuracy_baseline or answer.baseline:.1%} by the commonest class"
        rows.append(("assignments right", f"{answer.accuracy:.1%}", f"{error:.1%}", baseline))
    if answer.log_likelihood is not None:
        each = "a task" if answer.tasks else "an example" if answer.confusion else "a pair"
        figures = f"{answer.log_likelihood:.3f}", f"{answer.log_likelihood_standard_error:.3f}"
        chance = f"{answer.log_likelihood_baseline:.3f} by chance"
        rows.append((f"log-likelihood {each}", *figures, chance))
    return rows


def consensus_blocks(answer: Consensus) -> list[Block]:
    everyone = f"each of the {_people(answer.people)}" if answer.people > 1 else "this one person"
    is_one_function = answer.alternatives[0].first is not None
    verb = "is" if is_one_function else "can be"
    blocks = _left_out(answer.left_out)
    if answer.possible:
        lead = "The best" if is_one_function else "Possibly the best"
        blocks.append(
            Sentence(f"{lead} for {everyone}: {some(answer.possible, _MOST_NAMES)}", "good")
        )
    elif not answer.unknown:
        blocks.append(Sentence(f"No alternative {verb} the best for {everyone}."))
    if answer.unknown:
        blocks.append(Sentence(f"Not settled: {some(answer.unknown, _MOST_NAMES)}", "doubt"))
    blocks += _first_places(answer)
    blocks.append(Sentence("The pairs on which all agree:"))
    return [*blocks, *dominance_blocks(answer), *_clashes(answer)]


def _first_places(answer: Consensus) -> list[Block]:
    shares = [
        (each.name, each.lowest, each.highest) if each.first is None else (each.name, each.first)
        for each in answer.alternatives
        if each.first or each.highest
    ]
    shares.sort(key=lambda row: row[1:], reverse=True)
    rows = [(name, *(f"{share:.1%}" for share in own)) for name, *own in shares]
    is_one_function = answer.alternatives[0].first is not None
    headers = ("first",) if is_one_function else ("certainly first", "possibly first")
    rest = len(answer.alternatives) - len(rows)
    return [
        Sentence("The share of the people for whom each is first:"),
        Table(("name", *headers), rows),
        *[Sentence(f"First for nobody: {counted(rest, 'other')}.", "aside")] * bool(rest),
    ]


def _clashes(answer: Consensus) -> list[Block]:
    if answer.clashes == () and answer.people > 1:
        return [Sentence("No statements clash: one function can agree with everyone.", "good")]
    blocks: list[Block] = []
    for clash in answer.clashes or ():
        lead = f"The statements of {listed(clash.people)} clash:"
        if len(clash.people) < 2:
            whose = f"of {clash.people[0]}" if clash.people else "that all share"
            lead = f"The statements {whose} cannot hold together:"
        blocks += quoted(lead, clash.conflict, "doubt")
    return blocks


def _left_out(names: tuple[str, ...] | None) -> list[Block]:
    if not names:
        return []
    words = f"This leaves out {_people(len(names))} whose model gave no answer: {some(names)}."
    return [Sentence(words, "bad")]


def _people(count: int) -> str:
    return counted(count, "person", "people")
