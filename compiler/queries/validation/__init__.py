"""Scoring a model on statements that it has not seen."""
