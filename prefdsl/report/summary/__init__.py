"""The first screen. It works nothing out: each line reads an answer that the page shows below."""
