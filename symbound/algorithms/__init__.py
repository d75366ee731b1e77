"""Descriptions of algorithms. They supply facts, and know nothing of which theorems use them.

To add one, write its constructor in a module here and name it in that module's ``__all__``, which
is how text and the command line find it. A line in ``symbound/__init__.pyi`` exports it to Python.
"""
