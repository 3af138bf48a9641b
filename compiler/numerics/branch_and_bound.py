"""Best-first branch and bound: always branch on the open node whose relaxation promises most."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

Node = TypeVar("Node", bound=Hashable)
Relaxation = TypeVar("Relaxation")


def best_first(
    roots: Iterable[Node],
    relax: Callable[[Node], Relaxation | None],
    priority: Callable[[Relaxation], Any],
    branch: Callable[[Relaxation], Iterable[Node]],
) -> Iterator[Relaxation]:
    """The relaxation of least `priority` among the open nodes, each time before it is branched on.

    So each bounds all that are left, and the caller stops when that bound is good enough. `relax`
    prunes a node by giving None. A node with several parents is relaxed once, and of equal
    priorities the older goes first.
    """
    heap: list[tuple[Any, int, Relaxation]] = []
    seen: set[Node] = set()
    nodes = roots
    while True:
        for node in nodes:
            if node not in seen:
                seen.add(node)
                if (relaxation := relax(node)) is not None:
                    heapq.heappush(heap, (priority(relaxation), len(seen), relaxation))
        if not heap:
            return
        yield (best := heapq.heappop(heap)[-1])
        nodes = branch(best)
