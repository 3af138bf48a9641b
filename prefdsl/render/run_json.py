"""A run's JSON in chunks, since `dominance` may list millions of pairs."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from prefdsl.ir.requests import Verdict
from prefdsl.results.order import CODE, VERDICTS, Dominance, Relations
from prefdsl.results.run import Result, Run

_encode = json.JSONEncoder(allow_nan=False).encode


def run_json(run: Run) -> Iterator[str]:
    """The text of `json.dumps(run.to_dict())`, and a line end."""
    # Encoding comes first, so that a failure in it leaves no half-printed object.
    encoded = [_without_relations(result) for result in run.results]
    opening, closing = _split(_encode(run.around([])), "results")
    yield opening
    for index, (text, relations) in enumerate(encoded):
        separator = ", " if index else ""
        if relations is None:
            yield separator + text
        else:
            before, after = _split(text, "relations")
            yield separator + before
            yield from _relations_json(relations)
            yield after
    yield closing + "\n"


def _without_relations(result: Result) -> tuple[str, Relations | None]:
    answer = result.answer
    if not isinstance(answer, Dominance):
        return _encode(result.to_dict()), None
    emptied = replace(answer, relations=Relations((), np.empty((0, 0), np.int8)))
    return _encode(replace(result, answer=emptied).to_dict()), answer.relations


def _split(text: str, key: str) -> tuple[str, str]:
    """Cut inside a key's empty list. No string can look like it: their quotes are escaped."""
    before, _, after = text.partition(f'"{key}": []')
    return f'{before}"{key}": [', f"]{after}"


def _relations_json(relations: Relations) -> Iterator[str]:
    names = [_encode(name) for name in relations.names]
    endings = np.array(
        [[f'"{verdict}", {name}]' for name in names] for verdict in VERDICTS], object
    )
    separator = ""
    for left, (name, codes) in enumerate(zip(names, relations.matrix, strict=True)):
        right = left + 1 + np.flatnonzero(codes[left + 1 :] != CODE[Verdict.OPEN])
        if len(right):
            start = f", [{name}, "
            yield f"{separator}[{name}, {start.join(endings[codes[right], right].tolist())}"
            separator = ", "
