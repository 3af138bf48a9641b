"""A sitting of `prefdsl ask`: a person at a terminal, and the file that takes their answers."""
