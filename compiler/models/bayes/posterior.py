"""The posterior of all the people, from which each one's beliefs are read."""

from collections.abc import Iterator

import numpy as np

from prefdsl.compiler.models.bayes.beliefs import Beliefs, Reader
from prefdsl.compiler.models.bayes.evidence import Evidence
from prefdsl.compiler.models.bayes.likelihood import Likelihood
from prefdsl.compiler.models.bayes.people import described
from prefdsl.compiler.models.bayes.population import Population
from prefdsl.compiler.models.bayes.prior import Prior
from prefdsl.compiler.models.bayes.running import WINDOWS_WHEN_WARM, Run, chains_for, not_mixed, run
from prefdsl.compiler.models.bayes.sampler import Sampler
from prefdsl.compiler.models.bayes.walls import Bounds, RuledWeights
from prefdsl.compiler.models.uta.predict.shapes import default_shapes, is_fixed
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import training_set
from prefdsl.compiler.models.uta.warnings import fit_warnings
from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.colours import hashed
from prefdsl.ir.diagnostics import Diagnostic, Span
from prefdsl.ir.requests import Shape
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form
from prefdsl.results.posterior import People

_FIRST_SPREAD = 0.3
"""Of the chains' starts, beside the prior's. They spread further in the first sweeps."""
_FEWEST_CHAINS, _BATCH = 32, 2048
_MOST_WORK = 2_000_000
"""Rows times chains, for one person's further draws."""
_DESCRIBED, _FEWEST_DESCRIBED, _AT_ONCE = 100_000, 100, 50_000
"""Draws from which the people are described: of all, of each, and in one batch."""
_LEFT_OUT = NONE - 1


class Posterior:
    """A person is an index into the spec's groups, or NONE for one who has said nothing yet."""

    def __init__(self, spec: Spec, shapes: tuple[Shape, ...], settings: Settings) -> None:
        statements, self.people = spec.statements, max(len(spec.groups), 1)
        is_own_rule = (statements.form == Form.RULE) & (statements.group != NONE)
        training = training_set(spec.keeping(~is_own_rule) if is_own_rule.any() else spec)
        self.space = Space.of(training, default_shapes(training, shapes), weighs_constants=True)
        prior = Prior.of(self.space, [is_fixed(shapes[column]) for column in training.columns])
        self._ruled = ruled = RuledWeights.of(spec, self.space, prior)
        self._link = prior.link(ruled and (ruled.origin, ruled.axes))
        self.reader = Reader(self.space, prior.generators, self._link)
        self._evidence = Evidence.of(self.space, prior.generators)
        self._is_alone = not spec.groups

        # People go in the order of what they say, and those who say the same get the same draws.
        colours = self._evidence.colours(self.people)
        if ruled:
            colours = hashed(colours, ruled.colours[ruled.region])
        order = np.argsort(colours)
        self._place = np.searchsorted(colours[order], colours)
        size = self._link.loadings.shape[1]
        likelihood = self._likelihood(np.append(np.argsort(order), NONE), self.people)
        chains = chains_for(likelihood.rows, self.people, len(self._link.loadings))
        population = Population.presumed(size, self.people, chains)
        bounds = self._bounds(order)
        start = _start(np.zeros((size, self.people, chains)), bounds)
        self._sampler = Sampler(self._link, likelihood, bounds, start, population)
        self.run = run(self._sampler, settings)
        self._last: tuple[int, Beliefs] | None = None
        self._newcomer: Run | None = None
        self._described: People | None = None
        self._warnings: tuple[Diagnostic, ...] | None = None

    def beliefs(self, person: int, settings: Settings) -> Beliefs:
        """Only the last person's are kept, as they take much more room than the draws."""
        if self._last is None or self._last[0] != person:
            self._last = person, self.reader.beliefs(self._draws_of(person, settings))
        return self._last[1]

    def further(self, person: int, settings: Settings) -> Iterator[Beliefs]:
        """Batches without end, from enough chains to tell their error, and always the same."""
        place, is_new = self._place[max(person, 0)], person == NONE and not self._is_alone
        if self._sampler.x.shape[2] >= _FEWEST_CHAINS and not is_new:
            sampler = self._sampler.fork()
        else:
            sampler, place = self._alone(person if self.people > 1 or is_new else 0), 0
            sampler.patience = self._sampler.patience
            sampler.warm_up(WINDOWS_WHEN_WARM, settings.check_time)
        while True:
            draws = []
            for _ in range(max(_BATCH // sampler.x.shape[2], 1)):
                settings.check_time()
                sampler.sweep()
                draws.append(sampler.x[:, place])
            yield self.reader.beliefs(np.stack(draws, axis=1))

    def people_described(self, settings: Settings) -> People | None:
        if self.people > 1 and not self._described:
            self._described = described(
                self._everybody(settings), self.space.training.spec.criteria
            )
        return self._described

    def warnings(self, model: Span, settings: Settings) -> tuple[Diagnostic, ...]:
        """With several people, only those of directions, and of all their statements together."""
        training = self.space.training
        if self._warnings is None and len(training.stated):
            beliefs = (
                next(self._everybody(settings)) if self.people > 1 else self.beliefs(0, settings)
            )
            function = self.space.function(beliefs.mean)
            found = fit_warnings(training, function, function.scores(training.spec.points), model)
            is_own = self.people == 1
            self._warnings = tuple(one for one in found if is_own or one.span != model)
        return self._warnings or ()

    def _everybody(self, settings: Settings) -> Iterator[Beliefs]:
        """Batches in which the people stand in the place of the chains."""
        draws = self.run.draws
        count = int(np.clip(_DESCRIBED // self.people, _FEWEST_DESCRIBED, draws[0, 0].size))
        chosen = np.linspace(0, draws[0, 0].size - 1, count).astype(int)
        for some in np.array_split(chosen, min(count * self.people // _AT_ONCE + 1, count)):
            settings.check_time()
            yield self.reader.beliefs(
                draws[:, :, *np.divmod(some, draws.shape[3])].transpose(1, 2, 0)
            )

    def _draws_of(self, person: int, settings: Settings) -> Singles:
        if person == NONE and not self._is_alone:
            self._newcomer = self._newcomer or run(self._alone(NONE), settings, is_warm=True)
            return np.asarray(self._newcomer.draws[0])
        if self.run.is_stuck(place := self._place[max(person, 0)]):
            raise not_mixed("those of this person disagree")
        return np.asarray(self.run.draws[place])

    def _alone(self, person: int) -> Sampler:
        """One person's chains, each under its own draw of the population."""
        numbers = np.full(self.people + 1, _LEFT_OUT)
        numbers[[person, NONE]] = 0
        likelihood, draws = self._likelihood(numbers, 1), self.run.draws
        most = min(max(_MOST_WORK // (likelihood.rows + 1), _FEWEST_CHAINS), draws[0, 0].size)
        chosen = np.linspace(0, draws[0, 0].size - 1, min(2 ** int(np.log2(most)), _BATCH)).astype(
            int
        )
        population = self.run.populations.of_chains(chosen)
        bounds = self._bounds(np.array([person]))
        x = draws[self._place[person], :, *np.divmod(chosen, draws.shape[3])].T[:, None]
        if person == NONE:
            x = _start(population.mean, bounds)
        return Sampler(self._link, likelihood, bounds, np.ascontiguousarray(x), population)

    def _likelihood(self, numbers: Ints, people: int) -> Likelihood:
        return Likelihood(*vars(self._evidence.owned_by(numbers)).values(), people)

    def _bounds(self, people: Ints) -> Bounds:
        regions = []
        if self._ruled:
            own = np.append(self._ruled.region, 0)[people]
            regions = [self._ruled.regions[index] for index in (own if own.any() else own[:1])]
        return Bounds.of(regions, self._link.loadings.shape[1])


def _start(centres: Floats | Singles, bounds: Bounds) -> Singles:
    x = centres + _FIRST_SPREAD * np.random.default_rng(1).standard_normal(centres.shape)
    return np.where(bounds.is_walled[:, None, None], bounds.inside, x).astype(np.float32)
