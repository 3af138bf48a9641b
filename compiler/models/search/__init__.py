"""Searches over a set of functions, which need not be convex."""
