import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import prefdsl
from prefdsl.sklearn import UTAClassifier, UTARanker

X = np.random.default_rng(0).random((120, 3))
WORTH = np.minimum(X[:, 0], 0.5) * 3 + X[:, 1] - X[:, 2]
GRADE = np.digitize(WORTH, np.quantile(WORTH, [0.3, 0.7]))
DIRECTIONS = ["increasing", "increasing", "decreasing"]
WORDS = ["poor", "fair", "good"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("estimator", [UTAClassifier(), UTAClassifier("free"), UTARanker()])
def test_the_estimator_checks_pass(estimator):
    assert sum(one["status"] == "passed" for one in check_estimator(estimator, on_skip=None)) > 35


def test_they_are_the_fit_of_a_spec():
    criteria = dict(zip("abc", DIRECTIONS, strict=True))
    sorting = prefdsl.from_arrays(criteria, X, classes=[0, 1, 2], assigned=GRADE).model()
    ranking = prefdsl.from_arrays(criteria, X, ranks=-WORTH, options={"a.pieces": 2}).model()
    classes = UTAClassifier([1, 1, -1]).fit(X, GRADE).predict(X * 1.1)
    assert classes.astype(str).tolist() == sorting.classify(X * 1.1)
    scores = UTARanker({2: "decreasing"}, pieces={0: 2}).fit(X, WORTH).predict(X)
    assert scores == pytest.approx(ranking.score(X))


def test_a_search_in_a_pipeline_finds_the_bend():
    pipeline = make_pipeline(StandardScaler(), UTARanker(DIRECTIONS))
    search = GridSearchCV(pipeline, {"utaranker__pieces": [1, 2]}, cv=3).fit(X, WORTH)
    assert search.best_params_ == {"utaranker__pieces": 2} and search.best_score_ > 0.9
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


def test_words_take_their_order_from_classes_or_from_a_categorical():
    frame, words = pd.DataFrame(X, columns=["name", "b", "cost"]), np.array(WORDS)[GRADE]
    numbered = UTAClassifier(DIRECTIONS).fit(X, GRADE)
    listed = UTAClassifier({"cost": "decreasing"}, classes=WORDS).fit(frame, words)
    typed = UTAClassifier(DIRECTIONS).fit(frame, pd.Series(pd.Categorical(words, WORDS, True)))
    for fitted in listed, typed:
        assert fitted.classes_.tolist() == ["fair", "good", "poor"]
        assert fitted.predict_proba(frame) == pytest.approx(numbered.predict_proba(X)[:, [1, 2, 0]])
    with pytest.warns(UserWarning) as caught:
        UTAClassifier(DIRECTIONS).fit(X, words)
    assert "fair < good < poor" in str(caught[0].message)


def test_the_probabilities_are_nearly_as_good_as_the_true_ones():
    rng = np.random.default_rng(1)
    values = rng.random((600, 3))
    chance = 1 / (1 + np.exp(-4 * (values.sum(axis=1) - 1.5)))
    labels = rng.random(600) < chance
    found = cross_val_score(UTAClassifier(), values, labels, scoring="neg_log_loss", cv=3).mean()
    assert found > np.log(np.where(labels, chance, 1 - chance)).mean() - 0.03


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"directions": [1, 1]}, "2 entries, for 3"),
        ({"directions": {"z": 1}}, "no feature 'z'"),
        ({"directions": "up"}, "increasing"),
        ({"pieces": 0}, "pieces"),
        ({"classes": [0, 1]}, "does not list 2"),
    ],
)
def test_a_wrong_parameter_is_a_value_error(given, words):
    with pytest.raises(ValueError, match=words):
        UTAClassifier(**given).fit(X, GRADE)
