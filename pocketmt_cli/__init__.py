"""The `pocketmt` command: one module for each group of commands."""
