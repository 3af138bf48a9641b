"""Results made for reading: one presentation of each, shown as text, HTML or CSV."""
