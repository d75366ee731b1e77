"""Conditions decided for all values of their symbols."""
