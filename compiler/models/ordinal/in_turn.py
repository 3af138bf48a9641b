"""Two quick routes, of which the second takes the questions that the first leaves open."""

from prefdsl.compiler.models.finding.route import Questions, Route
from prefdsl.ir.arrays import Bools, Ints


class InTurn(Route):
    rounds = 2

    def __init__(self, first: Route, second: Route) -> None:
        super().__init__(first.known)
        self._routes, self._current = (first, second), first

    @property
    def batch_size(self) -> int:
        return self._current.batch_size

    def begin(self, questions: Questions, round_: int) -> None:
        self._current = self._routes[round_]
        self.lookahead = self._current.lookahead
        self._current.begin(questions, 0)

    def order(self, questions: Questions, until: int | None) -> Ints:
        return self._current.order(questions, until)

    def attempt(self, batch: Questions) -> tuple[Bools, Bools]:
        return self._current.attempt(batch)
