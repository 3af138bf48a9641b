"""The stated distribution of `query chances`, for the models that are sets of functions."""
