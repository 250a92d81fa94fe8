"""The gate, the registry and publishing."""
