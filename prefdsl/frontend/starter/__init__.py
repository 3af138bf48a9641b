"""A first spec for a table, with every guess marked as one."""

from prefdsl.frontend.starter.draft import starter_spec

__all__ = ["starter_spec"]
