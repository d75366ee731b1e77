"""The Formula class, and all that reads or changes its bindings."""
