"""Splits, the fold loop, tuning, metrics and statistics."""
