"""`robust` without a shape, where every value is a knot and a function is a few steps."""
