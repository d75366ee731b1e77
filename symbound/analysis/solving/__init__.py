"""Searches over one parameter: inverses, optima and crossovers."""
