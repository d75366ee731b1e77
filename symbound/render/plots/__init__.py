"""Plots against one parameter."""
