"""Runs incisor and a peer side by side. Start it with `python3 -m bench --help`."""
