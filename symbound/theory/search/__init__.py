"""Theorems, and the search that chains them into bounds."""
