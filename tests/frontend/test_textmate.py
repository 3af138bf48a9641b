"""The highlighting must keep up with the grammar."""

import json
import re
from importlib.resources import files

from prefdsl.frontend.lark_parser import lark_parser
from prefdsl.frontend.syntax_errors import keywords_among


def test_every_keyword_is_highlighted():
    grammar = json.loads((files("prefdsl.grammar") / "pref.tmLanguage.json").read_text())
    patterns = [re.compile(rule["match"]) for rule in grammar["patterns"] if "match" in rule]
    terminals = [each for each in lark_parser().terminals if "(?i" in each.pattern.to_regexp()]
    assert len(terminals) > 20

    def is_lit(text):
        return any(pattern.fullmatch(text) for pattern in patterns)

    for each in terminals:
        phrases = keywords_among({each.name})
        assert phrases, each.name
        for phrase in phrases:
            assert is_lit(phrase) or all(map(is_lit, phrase.split())), phrase
