"""Runs pytest for incisor, inside the interpreter of the project."""
