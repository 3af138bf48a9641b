"""Many iterative methods run side by side, so that each round of their requests is one batch."""

from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Result = TypeVar("Result")


def in_lockstep(
    methods: Sequence[Generator[Request, Reply, Result]],
    answer: Callable[[list[Request]], Sequence[Reply]],
) -> list[Result]:
    """Each method yields a request, is sent the reply, and in the end returns its result."""
    results: dict[int, Result] = {}
    replies: dict[int, Reply] = {}
    while True:
        requests = {}
        for index, method in enumerate(methods):
            if index not in results:
                try:
                    requests[index] = method.send(replies[index]) if replies else next(method)
                except StopIteration as stop:
                    results[index] = stop.value
        if not requests:
            return [results[index] for index in range(len(methods))]
        replies = dict(zip(requests, answer(list(requests.values())), strict=True))
