"""The default objective, meant for alternatives that nobody judged."""
