"""Tables of pairs or of choices, long or wide, and the statement that reads each."""

import re
from itertools import permutations
from typing import NamedTuple

import numpy as np

from prefdsl.frontend.names import fold, shown, write_name
from prefdsl.frontend.starter import guesses
from prefdsl.frontend.starter.roles import titled
from prefdsl.frontend.tables.choice_layout import suffix_after, wide_options
from prefdsl.frontend.tables.conditions import distinct_texts, truth
from prefdsl.frontend.tables.numbers import rough_numbers
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import Diagnostic, InputError

_MOST_OPTIONS = 30
_KEYS_TRIED = 8
"""People and tasks are looked for among this many first columns."""
_TASKS_THAT_TELL = 8
"""With this many, one mark in each task is no chance, whatever the column of marks is called."""


class Tasks(NamedTuple):
    keyword: str
    """The statement, up to its `from`."""
    clauses: list[str]
    reason: str
    columns: list[tuple[str, list[int]]]
    """Each criterion's name, and its column for each side or option."""
    merit: Floats
    """1 for what was chosen, going down the columns of one option and then of the next."""
    person: int | None
    unusable: dict[int, str]


def tasks_in(table: Table) -> Tasks | None:
    tasks = _pairs(table) or _long(table) or _wide(table)
    if tasks is None:
        _refuse_other_choices(table)
    return tasks


def _person(table: Table) -> int | None:
    """An ID that differs in every row numbers the tasks, and not the people."""
    for at in titled(table, guesses.PERSON):
        if fold(table.header[at]) != "id" or len(set(table.texts(at))) < len(table):
            return at
    return None


def _pairs(table: Table) -> Tasks | None:
    """Two prefixes, one of them the winner's, head the same columns."""
    suffixes: dict[str, list[str]] = {}
    for prefix, _, suffix in (title.partition("_") for title in table.header):
        if prefix and suffix:
            suffixes.setdefault(prefix, []).append(suffix)
    for better, worse in permutations(suffixes, 2):
        if guesses.is_titled(better, guesses.WINNER) and {*suffixes[better]} == {*suffixes[worse]}:
            columns = [
                (title, [table.header.index(f"{side}_{title}") for side in (better, worse)])
                for title in suffixes[better]
            ]
            keyword = f"prefer {write_name(better)} > {write_name(worse)}"
            merit = np.repeat([1.0, 0.0], len(table))
            return Tasks(keyword, [], "the first is the better", columns, merit, _person(table), {})
    return None


def _long(table: Table) -> Tasks | None:
    """One column marks exactly one row in each group of rows that one or two others make."""
    top = range(min(len(table), _MOST_OPTIONS))
    marks = (
        at for at in range(len(table.header)) if all(_is_mark(table.text(row, at)) for row in top)
    )
    if next(marks, None) is None:
        return None
    found = {at: distinct_texts(table, at) for at, title in enumerate(table.header) if title}
    keys = [at for at, (texts, _) in found.items() if "" not in texts and len(texts) < len(table)]
    named, person = titled(table, guesses.CHOSEN), _person(table)
    for chosen in sorted(found, key=lambda at: at not in named):
        texts, place = found[chosen]
        if not all(map(_is_mark, texts)):
            continue
        is_chosen = np.array([bool(truth(text)) for text in texts])[place]
        if is_chosen.sum() < (1 if chosen in named else _TASKS_THAT_TELL):
            continue
        for who, key in _groupings([at for at in keys if at != chosen], person):
            task = found[key][1] + len(table) * (0 if who is None else found[who][1])
            task = np.unique(task, return_inverse=True)[1]
            if (np.bincount(task, is_chosen) == 1).all() and len(task) >= 2 * (task.max() + 1):
                rest = [at for at in found if at not in (who, key, chosen)]
                idle = {at: why for at in rest if (why := _idle(table, at, found[at][1], task))}
                clauses = [_clause(table, "chosen", chosen), _clause(table, "task", key)]
                columns = [(table.header[at], [at]) for at in rest if at not in idle]
                reason = "a row for each option"
                return Tasks("choices", clauses, reason, columns, is_chosen * 1.0, who, idle)
    return None


def _is_mark(text: str) -> bool:
    return not text or truth(text) is not None


def _groupings(keys: list[int], person: int | None) -> list[tuple[int | None, int]]:
    """The columns of people and of tasks to try. People with one task each are just tasks."""
    tried = [at for at in keys if at != person][:_KEYS_TRIED]
    alone = [] if person is None else [(None, person)]
    return [*alone, *((person, key) for key in tried), *permutations(tried, 2)]


def _clause(table: Table, keyword: str, column: int) -> str:
    return f"{keyword} {write_name(table.header[column])}"


def _idle(table: Table, column: int, place: Ints, task: Ints) -> str:
    """Why a column of a long table is no criterion, if it is none."""
    pairs = len(np.unique(task * len(table) + place))
    if pairs == task.max() + 1:
        return "it is the same within each task"
    starts = np.flatnonzero(np.diff(task, prepend=-1))
    position = np.arange(len(task)) - np.repeat(starts, np.diff(starts, append=len(task)))
    values = rough_numbers(table, column)
    if len(starts) >= _TASKS_THAT_TELL and (values == position + 1).all():
        return "it numbers the options"
    is_code = not np.isnan(values).any() or all(len(text) == 1 for text in table.texts(column))
    if is_code and guesses.is_titled(table.header[column], f"{guesses.OPTION}|{guesses.ID}"):
        return "it numbers the options"
    return ""


def _wide(table: Table) -> Tasks | None:
    """The cells of one column are the endings of the others' titles."""
    for chosen in titled(table, guesses.CHOSEN):
        title = table.header[chosen]
        picks = [fold(suffix_after(title, text) or text) for text in table.texts(chosen)]
        stems, options = _options([other * (other != title) for other in table.header], set(picks))
        if not stems or len(options) < 2:
            continue
        columns = [
            (stem, [own[at] for own in options.values()])
            for at, stem in enumerate(stems)
            if not guesses.is_titled(stem, f"av(ail(able)?)?|{guesses.OPTION}")
        ]
        merit = np.concatenate([np.array(picks) == key for key in options]) * 1.0
        person = _person(table)
        used = {chosen, person, *(at for _, own in columns for at in own)}
        rest = (at for at in range(len(table.header)) if at not in used)
        idle = dict.fromkeys(rest, "it is no attribute of every option")
        clauses = [_clause(table, "chosen", chosen)]
        return Tasks("choices", clauses, "a row for each task", columns, merit, person, idle)
    return None


def _options(header: list[str], picks: set[str]) -> tuple[list[str], dict[str, list[int]]]:
    """The stems that every picked option has, and their columns for each option that has them."""
    titles = list(map(fold, header))
    endings = sorted(pick for pick in picks if pick and any(t.endswith(pick) for t in titles))
    if not 0 < len(endings) <= _MOST_OPTIONS:
        return [], {}
    ending = re.compile(rf"(.+?)[ _.-]*({'|'.join(map(re.escape, endings))})", re.IGNORECASE)
    stems = list(dict.fromkeys(found[1] for found in map(ending.fullmatch, header) if found))
    found = {fold(key): own for key, own in wide_options(header, stems).items()}
    picked = [found[key] for key in endings if key in found]
    shared = [at for at in range(len(stems)) if all(own[at] is not None for own in picked)]
    options = {
        key: [c for at in shared if (c := own[at]) is not None] for key, own in found.items()
    }
    whole = {key: own for key, own in options.items() if len(own) == len(shared)}
    return [stems[at] for at in shared], whole


def _refuse_other_choices(table: Table) -> None:
    """A column of choices must not pass for a criterion, though neither layout fits it."""
    for chosen in titled(table, guesses.CHOSEN):
        title, picks = shown(table.header[chosen]), {*map(fold, table.texts(chosen))} - {""}
        starts = [fold(other) for other in table.header]
        if all(truth(pick) is not None for pick in picks) and titled(table, guesses.TASK):
            message = (
                f"the rows seem to be the options of tasks, but {title} does not mark one each"
            )
            hint = "mark exactly one row of each task with 1, TRUE or yes"
        elif len(picks) > 1 and all(sum(s.startswith(pick) for s in starts) > 1 for pick in picks):
            message = f"{title} picks an option in each row, but the options start the titles"
            hint = "end each title with its option, as in `price_A` and `price_B`"
        else:
            continue
        span = table.locate(table.header_line, chosen)
        raise InputError(Diagnostic("wrong-layout", message, span, hint))
