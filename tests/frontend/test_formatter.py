import pytest

from prefdsl.frontend import formatter
from prefdsl.frontend.formatter import format_text
from prefdsl.ir.diagnostics import InputError

UNTIDY = """\ufeff

   #  Which hotel?
CRITERION   price Decreasing in 50 .. 250#euros
criterion "sea view" free levels no<yes



alternatives{ # from the brochure
name\tprice "sea view"

# cheap ones
東京 95 no#new
"Hotel W"   180 yes }
prefer(1,no)>  # a hunch
  東京>=
  "Hotel W"
model m=uta( pieces=2,
   price . knots=[ 60,70 ] )
model wide = cone
"""
TIDY = """\
#  Which hotel?
criterion price      decreasing in 50..250  #euros
criterion "sea view" free       levels no < yes

alternatives {  # from the brochure
  name       price  "sea view"

  # cheap ones
  東京       95     no          #new
  "Hotel W"  180    yes
}
prefer (1, no) >  # a hunch
    東京 >= "Hotel W"
model m    = uta(pieces = 2, price.knots = [60, 70])
model wide = cone
"""


def test_the_layout():
    assert format_text(UNTIDY.replace("\n", "\r\n"), "s") == TIDY
    assert format_text(TIDY, "s") == TIDY


def test_a_long_chain_wraps_after_its_relations():
    rows = format_text("prefer " + ">".join(f"option{i}" for i in range(40)), "s").splitlines()
    assert len(rows) == 5
    assert all(len(row) <= 100 and row.endswith(">") for row in rows[:-1])


def test_numbers_keep_their_spelling():
    text = "criterion x free in 0. ..1.50\nprefer (+1E3, .5) > 007\n"
    assert format_text(text, "s") == text


@pytest.mark.parametrize(
    "text", ["model m = uta(1.5x = 2)", "model m = uta(1 . 5 = 2)", "prefer highest ? b"]
)
def test_spacing_does_not_change_how_a_line_is_read(text):
    assert format_text(text.replace(" ?", "?"), "s") == text + "\n"


@pytest.mark.parametrize("ending", ["", "#m", "  # m"])
def test_using_wants_its_model_however_the_line_ends(ending):
    with pytest.raises(InputError) as refusal:
        format_text(f"query dominance using{ending}", "s")
    assert [each.code for each in refusal.value.diagnostics] == ["syntax"]


def test_a_syntax_error_is_refused():
    with pytest.raises(InputError, match="s:1: the statement stops"):
        format_text("prefer A >", "s")


@pytest.mark.parametrize("faulty", ["prefer B > A  # sure\n", "prefer A > B\n", "prefer A\n"])
def test_a_layout_that_loses_something_is_refused(monkeypatch, faulty):
    monkeypatch.setattr(formatter, "_layout", lambda _: faulty)
    with pytest.raises(InputError, match="change the meaning"):
        format_text("prefer A > B # sure", "s")
