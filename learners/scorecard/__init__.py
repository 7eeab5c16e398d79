"""The default method: a few fuzzy rules that add points."""
