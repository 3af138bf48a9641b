"""What long work says on standard error."""

import itertools

import pytest

from prefdsl.cli import effort


@pytest.mark.parametrize("lacks_time_limit", [True, False])
def test_long_work_with_no_time_limit_names_the_option_once(lacks_time_limit, monkeypatch, capsys):
    clock = itertools.count(step=20)
    monkeypatch.setattr("time.monotonic", lambda: next(clock))
    with effort.ProgressDisplay(lacks_time_limit=lacks_time_limit) as progress:
        for done in range(3):
            progress("ranks", done, 3)
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("--time-limit")) == ("", lacks_time_limit)


def test_a_search_shows_how_many_questions_wait_for_it(monkeypatch, capsys):
    clock = itertools.count(step=20)
    monkeypatch.setattr("time.monotonic", lambda: next(clock))
    with effort.ProgressDisplay() as progress:
        progress("pairs", 70, 100)
        progress("search", 9316, None)
    assert capsys.readouterr().err == "pairs: 30 of 100 left\n" * 2
