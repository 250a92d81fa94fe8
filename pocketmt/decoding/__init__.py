"""Beam search and forced decoding over any model that has `encode` and `step`."""
