"""Linear algebra whose signs are certain: floats propose, and integers or error bounds decide."""
