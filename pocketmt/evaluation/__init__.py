"""Metrics, significance tests, behaviour checks and the tuning of beam search."""
