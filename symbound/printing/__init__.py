"""Expressions as text that reads back, and as LaTeX."""
