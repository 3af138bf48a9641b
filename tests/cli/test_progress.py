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
