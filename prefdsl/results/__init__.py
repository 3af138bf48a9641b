"""Typed answers in the user's own names. Their fields are the fields of `--json`."""
