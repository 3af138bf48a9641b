"""Generated specs for the report's tests, and a reader of its page."""

import re
from html import unescape
from html.parser import HTMLParser

import numpy as np

import prefdsl

KINDS = ("uta", "margin", "cone", "rescale", "robust")
CHOICES = """
criterion x increasing
criterion y increasing
alternatives {
  name x y
  A    3 0
  B    0 3
  C    1 1
}
"""


class Page(HTMLParser):
    def __init__(self, text, **options):
        super().__init__()
        self.tags, self.attributes, self.plotted, self.captions, self.words = [], [], [], [], []
        self.run, self.html = prefdsl.loads(text, tables=options.pop("tables", None)).report(
            **options
        )
        self.feed(self.html)
        self.text = " ".join(self.words)
        top, _, rest = self.html.partition("<nav>")
        self.headline = unescape(re.search("<h2>(.*?)</h2>", top)[1])
        self.summary, self.below = (unescape(re.sub("<[^>]*>", " ", part)) for part in (top, rest))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if data.strip():
            {"text": self.plotted, "figcaption": self.captions}.get(
                self.tags[-1], self.words
            ).append(data)

    def shows(self, words):
        return any(words in caption for caption in self.captions)


def cars(count, models, *, ranked=8, assigned=0, noise=0.0, names=(), seed=0):
    random = np.random.default_rng(seed)
    price, reach = random.integers(150, 600, count) * 100, random.integers(200, 700, count)
    noise_level, comfort = random.integers(550, 750, count) / 10, random.integers(0, 3, count)
    worth = -price / 45000 + reach / 600 - noise_level / 50 + comfort / 6
    worth += random.normal(0, noise, count)
    names = [*names, *(f"car {index}" for index in range(len(names), count))]
    quoted = ['"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in names]
    levels = np.array(["basic", "good", "luxury"])[comfort]
    rows = zip(quoted, price, reach, noise_level, levels, strict=True)
    lines = [
        'criterion price decreasing unit "EUR"',
        'criterion reach increasing unit "km"',
        'criterion noise decreasing unit "dB"',
        "criterion comfort increasing levels basic < good < luxury",
        "alternatives {\nname price reach noise comfort",
        *(" ".join(map(str, row)) for row in rows),
        "}",
        "prefer " + " > ".join(quoted[row] for row in np.argsort(-worth[:ranked])),
    ]
    if assigned:
        grades = np.array(["poor", "fair", "fine"])[
            np.digitize(worth, np.quantile(worth, [0.4, 0.7]))
        ]
        lines.append("classes poor < fair < fine")
        lines += [f"assign {quoted[row]} to {grades[row]}" for row in range(assigned)]
    lines += [f"model {model.partition('(')[0]} = {model}" for model in models]
    return "\n".join([*lines, ""])
