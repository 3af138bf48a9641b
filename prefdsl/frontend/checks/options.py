"""The values of model options, each checked by itself."""

from lark import Token

from prefdsl.frontend.names import closest, read_name
from prefdsl.frontend.numerals import exact_number, is_number
from prefdsl.frontend.syntax import Line, Option
from prefdsl.ir.options import OPTIONS
from prefdsl.ir.wording import either


def option_value(line: Line[object], name: str, option: Option) -> object:
    kind, value = OPTIONS[name], option.value
    if isinstance(value, Token):
        word = read_name(value).lower()
        if word in kind.words:
            return word
        if is_number(value) and kind.accepts(number := exact_number(value, line.at(value))):
            return kind.convert(number)
        place, guess = value, closest(word, kind.words)
    elif kind.takes_list:
        return tuple(float(exact_number(item, line.at(item))) for item in value)
    else:
        place, guess = option.name, None
    forms = [f"`{word}`" for word in kind.words]
    forms += [kind.numbers] * bool(kind.numbers) + ["a list of numbers"] * kind.takes_list
    hint = f"did you mean `{guess}`?" if guess else f"it sets {kind.summary}"
    raise line.error(place, "option-value", f"`{name}` must be {either(forms)}", hint)
