"""Teachers, which turn text with no translation into training pairs."""
