"""Kinds of value function: the features of a point, shape rows, and the way back to marginals.

`features` is the interface. `linear`, `steps` and `splines` are the three kinds of marginal;
`additive` puts steps and splines side by side, from the `columns` of each criterion. A curvature
turns those into `hinges`, which `curved` makes. `slopes` has the rows that keep a spline of high
degree in shape.
"""
