"""Numerical methods that know nothing of preferences."""
