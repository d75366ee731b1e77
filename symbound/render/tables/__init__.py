"""Tables of formulas and of values."""
