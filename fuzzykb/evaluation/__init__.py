"""Honest figures for a method or a rule file."""
