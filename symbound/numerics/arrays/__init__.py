"""Formulas as NumPy functions that are accurate at every point."""
