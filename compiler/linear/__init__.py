"""Linear value functions, and the one of maximum margin."""
