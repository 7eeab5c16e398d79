"""A scorecard as bands with small whole points. docs/cards.md has the method."""
