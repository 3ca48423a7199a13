"""What incisor runs inside a project's own interpreter. It is installed as `_incisor`."""
