"""One package for each model kind, and what they share."""
