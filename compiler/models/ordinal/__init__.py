"""Every function of a family that agrees with the statements: `cone` and `robust`."""
