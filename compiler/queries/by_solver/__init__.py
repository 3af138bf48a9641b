"""Answers found from the compiled programs by a named solver, which check the exact routes."""
