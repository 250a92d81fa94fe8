"""Batches, optimizer, loop and checkpoints."""
