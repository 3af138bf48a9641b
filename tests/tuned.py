"""Runs that force a route, or a size at which a route changes."""

import prefdsl
from prefdsl.compiler.settings import Tuning


def loaded(text, **tuning):
    spec = prefdsl.loads(text)
    for name in spec.models:
        spec.model(name).compiled().settings.tuning = Tuning(**tuning)
    return spec


def results(text, **tuning):
    return loaded(text, **tuning).run().to_dict()["results"]
