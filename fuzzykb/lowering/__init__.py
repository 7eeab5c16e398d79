"""A model lowered into a program: its decisions, bounds, stand-ins and statuses. docs/statuses.md specifies them."""
