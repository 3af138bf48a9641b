"""The objectives of the literature: `error`, `single_error` and `gap`."""
