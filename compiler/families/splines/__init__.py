"""Additive value functions: their spline basis, and one fitted function."""
