"""The posterior of all the people, from which each one's beliefs are read."""

from collections.abc import Iterator

import numpy as np

from prefdsl.compiler.models.bayes.beliefs import Beliefs, evenly
from prefdsl.compiler.models.bayes.evidence import Evidence
from prefdsl.compiler.models.bayes.population import Population
from prefdsl.compiler.models.bayes.prior import Prior
from prefdsl.compiler.models.bayes.reader import Reader
from prefdsl.compiler.models.bayes.running import WINDOWS_WHEN_WARM, Run, chains_for, not_mixed, run
from prefdsl.compiler.models.bayes.sampler import Sampler
from prefdsl.compiler.models.bayes.walls import Bounds, RuledWeights
from prefdsl.compiler.models.uta.predict.shapes import default_shapes, is_fixed
from prefdsl.compiler.models.uta.space import Space
from prefdsl.compiler.models.uta.training import training_set
from prefdsl.compiler.numerics.hamiltonian import Singles
from prefdsl.compiler.settings import Settings
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.colours import hashed
from prefdsl.ir.diagnostics import Diagnostic, InputError
from prefdsl.ir.requests import ModelDeclaration, Shape
from prefdsl.ir.spec import Spec
from prefdsl.ir.statements import NONE, Form

_FIRST_SPREAD = 0.3
"""Of the chains' starts, beside the prior's. They spread further in the first sweeps."""
_FEWEST_CHAINS, _NEW_CHAINS, _BATCH = 32, 512, 2048
_MOST_WORK = 2_000_000
"""Rows times chains, for one person's further draws."""
_OF_ALL, _OF_EACH, _AT_ONCE = 100_000, 100, 50_000
"""The draws that describe the people: so many of all, at least so many of each, and a batch."""
_MOST_PARAMETERS, _MOST_OF_ALL = 600, 2_000_000
_LEFT_OUT = NONE - 1


class Posterior:
    """A person is an index into the spec's groups, or NONE for one who has said nothing yet.

    A spec with no groups has one person, who goes by either number.
    """

    def __init__(self, spec: Spec, declaration: ModelDeclaration, settings: Settings) -> None:
        self.people, self._has_groups, self._settings = (
            len(spec.groups) or 1,
            bool(spec.groups),
            settings,
        )
        shapes = declaration.shapes or (Shape(),) * len(spec.criteria)
        is_own_rule = (spec.statements.form == Form.RULE) & (spec.statements.group != NONE)
        training = training_set(spec.keeping(~is_own_rule) if is_own_rule.any() else spec)
        self.space = Space.of(training, default_shapes(training, shapes), weighs_constants=True)
        _refuse_if_too_large(self.space.size, self.people, declaration)
        prior = Prior.of(self.space, [is_fixed(shapes[column]) for column in training.columns])
        self._ruled = ruled = RuledWeights.of(spec, self.space, prior)
        link = prior.link((ruled.origin, ruled.axes) if ruled else None)
        self.reader = Reader(self.space, prior.generators, link)
        self._evidence = Evidence.of(self.space, prior.generators)

        # People go in the order of what they say, and those who say the same get the same draws.
        colours = self._evidence.colours(self.people)
        if ruled:
            colours = hashed(colours, ruled.colours[ruled.region])
        order = np.argsort(colours)
        self._place = np.searchsorted(colours[order], colours)
        likelihood = self._evidence.likelihood(np.append(np.argsort(order), NONE), self.people)
        (terms, size), bounds = link.loadings.shape, self._bounds(order)
        chains = chains_for(likelihood.rows, self.people, terms)
        x = _start(np.zeros((size, self.people, chains)), bounds)
        self._sampler = Sampler(link, likelihood, bounds, x, Population.presumed(*x.shape))
        self.run = run(self._sampler, settings)
        self._newcomer: Run | None = None
        self._last: tuple[int, Beliefs] | None = None

    def beliefs(self, person: int) -> Beliefs:
        """Only the last person's are kept, as they take much more room than the draws."""
        if self._last is None or self._last[0] != person:
            found, place = self._run_of(person)
            self._last = person, Beliefs.of(self.reader, found.draws[place])
        return self._last[1]

    def effective_draws(self, person: int) -> float:
        return self._run_of(person)[0].effective_draws

    def further(self, person: int) -> Iterator[Beliefs]:
        """Batches without end, from enough chains to tell their error, and always the same."""
        found, place = self._run_of(person)
        if found is self.run and found.draws.shape[3] >= _FEWEST_CHAINS:
            sampler = self._sampler.fork()
            yield self.beliefs(person)
        else:
            sampler, place = self._alone(person if self._has_groups else 0, _BATCH), 0
            sampler.warm_up(WINDOWS_WHEN_WARM, self._settings.check_time)
        while True:
            draws = []
            for _ in range(max(_BATCH // sampler.x.shape[2], 1)):
                self._settings.check_time()
                sampler.sweep()
                draws.append(sampler.x[:, place])
            yield Beliefs.of(self.reader, np.stack(draws, axis=1))

    def everybody(self) -> Iterator[Beliefs]:
        """Batches in which the people stand in the place of the chains."""
        draws = self.run.draws
        count = int(np.clip(_OF_ALL // self.people, _OF_EACH, draws[0, 0].size))
        batches = min(count * self.people // _AT_ONCE + 1, count)
        for some in np.array_split(evenly(count, draws[0, 0].size), batches):
            self._settings.check_time()
            x = draws[:, :, *np.divmod(some, draws.shape[3])]
            yield Beliefs.of(self.reader, x.transpose(1, 2, 0))

    def _run_of(self, person: int) -> tuple[Run, int]:
        """And the person's place in it."""
        if person == NONE and self._has_groups:
            self._newcomer = self._newcomer or run(
                self._alone(NONE, _NEW_CHAINS), self._settings, is_warm=True
            )
            return self._newcomer, 0
        if self.run.is_stuck(place := int(self._place[max(person, 0)])):
            raise not_mixed("those of this person disagree")
        return self.run, place

    def _alone(self, person: int, chains: int) -> Sampler:
        """One person's chains, each under its own draw of the population."""
        numbers = np.full(self.people + 1, _LEFT_OUT)
        numbers[[person, NONE]] = 0
        likelihood, draws = self._evidence.likelihood(numbers, 1), self.run.draws
        most = min(max(_MOST_WORK // (likelihood.rows + 1), _FEWEST_CHAINS), draws[0, 0].size)
        chosen = evenly(min(1 << int(np.log2(most)), chains), draws[0, 0].size)
        population, bounds = (
            self.run.populations.of_chains(chosen),
            self._bounds(np.array([person])),
        )
        x = draws[self._place[person]].reshape(draws.shape[1], 1, -1).take(chosen, axis=2)
        x = _start(population.mean, bounds) if person == NONE else x
        return Sampler(self.reader.link, likelihood, bounds, x, population)

    def _bounds(self, people: Ints) -> Bounds:
        regions = []
        if self._ruled:
            own = np.append(self._ruled.region, 0)[people]
            regions = [self._ruled.regions[index] for index in (own if own.any() else own[:1])]
        return Bounds.of(regions, self.reader.link.loadings.shape[1])


def _start(centres: Floats | Singles, bounds: Bounds) -> Singles:
    x = centres + _FIRST_SPREAD * np.random.default_rng(1).standard_normal(centres.shape)
    return np.where(bounds.is_walled[:, None, None], bounds.inside, x).astype(np.float32)


def _refuse_if_too_large(size: int, people: int, declaration: ModelDeclaration) -> None:
    if size > _MOST_PARAMETERS:
        message = f"the shape has {size:,} parameters; the limit is {_MOST_PARAMETERS:,}"
    elif size * people > _MOST_OF_ALL:
        message = (
            f"{people:,} people have {size * people:,} parameters in all;"
            f" the limit is {_MOST_OF_ALL:,}"
        )
    else:
        return
    hint = "give the marginals fewer pieces, as with `bayes(pieces = 2)`, or declare them `linear`"
    raise InputError(Diagnostic("too-large", message, declaration.span, hint))
