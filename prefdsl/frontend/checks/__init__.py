"""The checks that turn each kind of statement into its part of the IR."""
