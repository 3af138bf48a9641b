"""A figure as an element of an HTML page."""

import io
import re
import warnings

import matplotlib
from matplotlib.figure import Figure

from prefdsl.report.style import styled

_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@styled
def inline_svg(figure: Figure, key: str = "") -> str:
    """The same text for the same figure. Figures with different keys share no identifiers."""
    text = io.StringIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.hashsalt": f"prefdsl {key}"}):
        # Matplotlib's font only measures the text; the browser draws it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(text, format="svg", metadata=_NO_METADATA, transparent=True, dpi=144)
    svg = text.getvalue()
    # HTML needs no namespaces, and matplotlib numbers its groups afresh in each figure.
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :], count=2)
    return re.sub(r'<g id="[^"]*"', "<g", svg)
