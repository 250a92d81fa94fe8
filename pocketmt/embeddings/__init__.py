"""Vector files and the initial embedding matrix."""
