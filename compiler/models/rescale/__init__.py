"""Rescale dominance: every linear function that has maximum margin under some rescaling."""
