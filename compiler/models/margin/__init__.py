"""The one linear function of maximum margin."""
