"""The `pocketmt` command."""
