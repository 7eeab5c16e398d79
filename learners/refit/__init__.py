"""Keeping a file's rules, and estimating their numbers again."""
