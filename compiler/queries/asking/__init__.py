"""What to ask a person next: for `query question`, and for each turn of `prefdsl ask`."""
