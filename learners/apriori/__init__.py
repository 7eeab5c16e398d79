"""Frequent itemsets, association rules, and a classifier made of them."""
