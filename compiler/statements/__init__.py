"""A spec's statements in one canonical form, as rows over the values of points."""
