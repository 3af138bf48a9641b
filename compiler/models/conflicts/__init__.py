"""Statements that contradict each other: which, why, and the fewest to set aside."""
