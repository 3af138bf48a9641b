"""Many questions at once, as matrix games in floats, where the functions have few weights."""
