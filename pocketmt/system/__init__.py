"""The process that pocketmt runs in: its environment, its installed files and its secrets."""
