"""The answers to `fit` and `accuracy`."""

from dataclasses import dataclass

from prefdsl.ir.spec import Quote
from prefdsl.results.base import Answer

WeightRanges = dict[str, tuple[float | None, float | None]]
"""The least and greatest value of each weight; None where there is no bound."""


@dataclass(frozen=True, slots=True)
class GroupWeight:
    """A `group`'s share of the total weight."""

    name: str
    members: tuple[str, ...]
    weight: float | None = None
    """Under the function whose weights are given."""
    lowest: float | None = None
    highest: float | None = None


@dataclass(frozen=True, kw_only=True)
class Fit(Answer):
    """What `margin`, `rescale`, `cone` or `robust` learnt.

    In a linear model, each step of a `levels` criterion has a weight of its own.
    """

    weights: dict[str, float] | None = None
    """Given when the model admits one function."""
    unique: bool | None = None
    """Under `rescale`: rescaling changes nothing."""
    ranges: WeightRanges | None = None
    thresholds: dict[str, float] | None = None
    shares: dict[str, float] | None = None
    """Where the weights are per unit: each criterion's share of the total weight."""
    groups: tuple[GroupWeight, ...] | None = None


@dataclass(frozen=True, slots=True)
class Piece:
    """A polynomial in t = (x - from) / (to - from), lowest power first."""

    from_: float
    to: float
    coefficients: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class AdditiveFit(Fit):
    """What `uta` learnt."""

    objective: str
    error: float
    gap: float | None
    """The smallest gap of a strict statement."""
    violated: tuple[Quote, ...]
    missed_by: tuple[float, ...] = ()
    """For each of those, how far the scores are from meeting it."""
    marginals: dict[str, tuple[Piece, ...]]
    kendall_tau: float | None = None
    accuracy: float | None = None
    """The share of the assignments that the fit reproduces."""
    epsilon: float | None = None
    """The gap that a strict statement asks for, under `error` and `single_error`."""


@dataclass(frozen=True, kw_only=True)
class Accuracy(Answer):
    """Agreement with statements that were held out of the fit."""

    folds: int
    """0 if `holdout` says which statements are held out."""
    hit_rate: float | None = None
    """The share of the tasks whose chosen option is predicted first."""
    tasks: int | None = None
    kendall_tau: float | None = None
    accuracy: float | None = None
    baseline: float
    """What no skill scores: a random pick for `hit_rate`, else the commonest class, else 0."""
    standard_error: float | None
    """That of `hit_rate` if there is one, else that of `accuracy`, else that of `kendall_tau`."""
    kendall_tau_standard_error: float | None = None
    accuracy_baseline: float | None = None
    accuracy_standard_error: float | None = None
    """These three are given when another measure leads."""
    log_likelihood: float | None = None
    """The mean log of the probability given to a task's choice, else to a class, else to a pair."""
    log_likelihood_baseline: float | None = None
    """That of equal probabilities."""
    log_likelihood_standard_error: float | None = None
    confusion: dict[str, dict[str, int]] | None = None
    """By the stated class, how many examples were placed in each."""
    people: int | None = None
    """Given if the answer is for all the people of `per`."""
    left_out: tuple[str, ...] | None = None
    """People whose model gave no answer, and who are not scored."""
