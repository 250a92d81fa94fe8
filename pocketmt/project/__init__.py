"""Workspaces, projects and runs, and what a project keeps between runs."""
