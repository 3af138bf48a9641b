"""The kinds of function that `cone` and `robust` choose from, as features of points."""
