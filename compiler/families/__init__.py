"""Kinds of value function: the features of a point, shape rows, and the way back to marginals."""
