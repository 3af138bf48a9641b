"""Every linear function that agrees with the statements."""
