"""What the model kinds compile to, for exports and for named solvers."""
