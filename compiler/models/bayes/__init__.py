"""The `bayes` model kind: a distribution over additive functions, for one person or many."""
