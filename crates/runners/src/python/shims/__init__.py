"""The fork server, and all else that the runners share."""
