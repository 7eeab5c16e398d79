"""Ant-Miner's ordered lists of crisp rules."""
