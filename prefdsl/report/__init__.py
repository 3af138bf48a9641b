"""One self-contained HTML page for a run, and its plots. It needs the `plot` extra."""
