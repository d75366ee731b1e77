"""The kinds of number on which a program runs: fractions, balls, intervals and series."""
