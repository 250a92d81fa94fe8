"""The names that plug-ins import. They stay stable between releases."""
