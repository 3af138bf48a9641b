"""Distributions over value functions: their draws, and the probabilities counted from them."""
