"""The ant colony fuzzy miner."""
