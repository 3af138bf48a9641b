"""A primal-dual interior-point method for programs with few parameters and many elastic rows."""
