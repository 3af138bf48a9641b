"""Solvers for a Program, each behind the same checks."""
