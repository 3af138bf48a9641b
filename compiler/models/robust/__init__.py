"""Every additive function that agrees with the statements."""
