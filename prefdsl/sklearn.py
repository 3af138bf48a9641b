"""The `uta` fit as scikit-learn estimators."""

import math
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from prefdsl.api.arrays import from_arrays
from prefdsl.compiler.families.splines.function import TIE
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.diagnostics import InputError
from prefdsl.ir.extras import needs_extra

with needs_extra("sklearn", "prefdsl.sklearn"):
    from scipy import optimize, special, stats
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data

__all__ = ["UTAClassifier", "UTARanker"]

_SIGNS: dict[object, str] = {1: "increasing", -1: "decreasing", 0: "free"}
_OPTIONS = ("pieces", "knots", "degree", "continuity", "objective", "epsilon")
_LOG_SHARPNESS = math.log(0.1), math.log(1000)
"""Its bounds. Sharpness is in log odds for the whole span of the scores."""


class _UTA(BaseEstimator):  # type: ignore[misc]
    directions: Any

    def _fit(self, values: Floats, **statements: Any) -> None:
        names = [f"x{column}" for column in range(values.shape[1])]
        names = list(getattr(self, "feature_names_in_", names))
        options: dict[str, Any] = {}
        for option in _OPTIONS:
            value = getattr(self, option)
            if isinstance(value, Mapping):
                options |= {f"{name}.{option}": own for name, own in _by_name(value, names).items()}
            else:
                options[option] = value
        try:
            spec = from_arrays(self._criteria(names), values, options=options, **statements)
            model = spec.model()
            self.model_ = model.fitted()
        except InputError as error:
            raise ValueError(str(error)) from error
        self.weights_ = np.array(list(self.model_.weights.values()))
        for doubt in model.warnings:
            warnings.warn(f"{doubt.message}; {doubt.hint}", stacklevel=3)

    def _criteria(self, names: list[str]) -> dict[str, Any]:
        given: Any = "increasing" if self.directions is None else self.directions
        if isinstance(given, Mapping):
            given = list((dict.fromkeys(names, "increasing") | _by_name(given, names)).values())
        elif np.isscalar(given):
            given = [given] * len(names)
        if len(given) != len(names):
            raise ValueError(f"`directions` has {len(given)} entries, for {len(names)} features")
        return {
            name: each if isinstance(each, Mapping) else _SIGNS.get(each, each)
            for name, each in zip(names, given, strict=True)
        }

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        return self.model_.score(validate_data(self, X, reset=False, dtype=np.float64))


class UTARanker(_UTA):
    """An additive value function that orders the rows as `y` does: a higher `y` is better.

    `directions` is "increasing", "decreasing" or "free" (or 1, -1 or 0): one for all the features,
    a sequence, or a mapping by name or position. The others are the options of `uta`; a shape
    option may be such a mapping too.
    """

    def __init__(
        self,
        directions: Any = None,
        *,
        pieces: Any = None,
        knots: Any = None,
        degree: Any = None,
        continuity: Any = None,
        objective: str = "predict",
        epsilon: float | None = None,
    ) -> None:
        self.directions, self.objective, self.epsilon = directions, objective, epsilon
        self.pieces, self.knots, self.degree, self.continuity = pieces, knots, degree, continuity

    def fit(self, X: Any, y: Any) -> Self:
        values, y = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        distinct, places = np.unique(y.astype(np.float64), return_inverse=True)
        if len(distinct) < 2:
            raise ValueError("`y` has one value only, which ranks nothing")
        self._fit(values, ranks=len(distinct) - places)
        return self

    def predict(self, X: Any) -> Floats:
        """Each row's score: from 0 to 1 within the ranges seen in `fit`, and higher is better."""
        return self._scores(X)

    def score(self, X: Any, y: Any) -> float:
        """Kendall's τ-b between the scores and `y`; 0 if either is constant."""
        return float(np.nan_to_num(stats.kendalltau(self.predict(X), np.ravel(y)).statistic))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class UTAClassifier(ClassifierMixin, _UTA):  # type: ignore[misc]
    """An additive value function, with thresholds between ordered classes.

    `classes` lists them from the worst to the best. By default that is the order of an ordered
    pandas categorical, or else ascending. The other parameters are those of `UTARanker`.

    The probabilities are an adjacent-categories logit: the log odds of a class against the one
    below are `sharpness_` times the score less its threshold. So the likeliest is the predicted.
    """

    def __init__(
        self,
        directions: Any = None,
        *,
        classes: Any = None,
        pieces: Any = None,
        knots: Any = None,
        degree: Any = None,
        continuity: Any = None,
        objective: str = "predict",
        epsilon: float | None = None,
    ) -> None:
        self.directions, self.objective, self.epsilon = directions, objective, epsilon
        self.pieces, self.knots, self.degree, self.continuity = pieces, knots, degree, continuity
        self.classes = classes

    def fit(self, X: Any, y: Any) -> Self:
        order = self.classes
        if order is None and getattr(getattr(y, "dtype", None), "ordered", False):
            order = y.dtype.categories
        values, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("`y` has one class only, and it takes two to learn a threshold")
        self._places = _places_of(self.classes_, order)
        places = self._places[labels]
        names = [str(name) for name in self.classes_[np.argsort(self._places)]]
        self._fit(values, classes=names, assigned=np.array(names)[places])
        self.thresholds_ = np.array(list(self.model_.thresholds.values()))
        self.sharpness_ = _sharpness(self._leads(self.model_.score(values)), places)
        return self

    def predict(self, X: Any) -> Any:
        likeliest = self._logits(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        return np.asarray(special.softmax(self._logits(X), axis=1))

    def decision_function(self, X: Any) -> Floats:
        """Log odds: a column for each of `classes_`, or with two those of the second."""
        logits = self._logits(X)
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The tag's test is three blobs, which no monotone function can tell apart.
        tags.classifier_tags.poor_score = not np.array_equal(self.directions, "free")
        return tags

    def _logits(self, X: Any) -> Floats:
        return np.asarray(self._leads(self._scores(X))[:, self._places] * self.sharpness_)

    def _leads(self, scores: Floats) -> Floats:
        """Of each class over the worst. A score within TIE of a threshold reaches it."""
        return np.pad(np.cumsum(scores[:, None] + TIE - self.thresholds_, axis=1), ((0, 0), (1, 0)))


def _by_name(given: Mapping[Any, Any], names: list[str]) -> dict[str, Any]:
    features = dict(enumerate(names)) | dict(zip(names, names, strict=True))
    if unknown := [key for key in given if key not in features]:
        raise ValueError(f"there is no feature {unknown[0]!r}; they are {', '.join(names)}")
    return {features[key]: value for key, value in given.items()}


def _places_of(labels: Any, order: Any) -> Ints:
    """Each label's place among them, from the worst."""
    if order is None:
        if isinstance(labels[0], str):
            taken = " < ".join(labels)
            warnings.warn(f"the classes are taken to be {taken}; give `classes`", stacklevel=3)
        return np.arange(len(labels))
    listed = list(order)
    if missing := [label for label in labels.tolist() if label not in listed]:
        raise ValueError(f"`classes` does not list {missing[0]!r}")
    return np.argsort(np.argsort([listed.index(label) for label in labels.tolist()]))


def _sharpness(leads: Floats, places: Ints) -> float:
    """By maximum likelihood. As in Platt scaling, soft targets keep it finite with no errors."""
    targets = np.eye(leads.shape[1])[places]
    doubt = 1 / (np.bincount(places)[places, None] + 2)
    neighbours = np.abs(np.arange(leads.shape[1]) - places[:, None]) == 1
    targets += doubt * (neighbours / neighbours.sum(axis=1, keepdims=True) - targets)

    def loss(log_sharpness: float) -> float:
        return float(-(targets * special.log_softmax(np.exp(log_sharpness) * leads, axis=1)).sum())

    return math.exp(optimize.minimize_scalar(loss, bounds=_LOG_SHARPNESS, method="bounded").x)
