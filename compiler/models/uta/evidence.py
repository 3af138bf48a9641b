"""The old names of training.py."""

from prefdsl.compiler.models.uta.training import TrainingSet as Evidence
from prefdsl.compiler.models.uta.training import scrambled
from prefdsl.compiler.models.uta.training import training_set as evidence_of

__all__ = ["Evidence", "evidence_of", "scrambled"]
