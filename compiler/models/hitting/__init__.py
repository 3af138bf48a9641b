"""The fewest conditions to give up so that the rest hold: for ranks, and for repairs."""
