"""Back ends: each is a table from a program's operations to code that runs them."""
