"""One module per tool that incisor is compared with."""
