"""The `uta` model kind: one additive function fitted to the statements."""
