"""A program in the terms of modelling tools: names, sums and Pyomo components."""
