"""Beam search over any model that can step."""
