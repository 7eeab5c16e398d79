"""The ways to choose inputs before a method runs."""
