"""Sizes past which input is refused. Each has a row in docs/limits.md."""

SPEC_BYTES = 32_000_000
SPEC_SEPARATORS = 2_000_000
"""Line ends, commas and relation signs: these, more than bytes, set a parse's time and memory."""
TABLE_BYTES = 200_000_000
TABLE_CELLS = 20_000_000
"""Enough for 20,000 people with 12 tasks of 4 options, in 20 columns."""
INCLUDE_DEPTH = 32
INCLUDED_FILES = 1_000
CRITERIA = 500
LEVELS = 1_000
"""For one criterion's levels, and for classes."""
PIECES = 1_000
DEGREE = 9
COEFFICIENTS = 5_000
"""Pieces times degree, summed over the criteria."""
PAIRED_ALTERNATIVES = 5_000
LARGEST_NUMBER = 1e100
SMALLEST_NUMBER = 1e-100
"""With these two, the product of two numbers neither overflows nor vanishes."""
NUMBER_LENGTH = 100
RULE_RATIO = 10**9
"""Both terms of a rule's ratio, in lowest terms, stay below it."""
DIAGNOSTICS = 100
