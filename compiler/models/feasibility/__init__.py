"""Whether some function of a family meets given rows, decided exactly."""
