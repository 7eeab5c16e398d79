"""Sugeno rules by ANFIS, with or without a genetic algorithm."""
