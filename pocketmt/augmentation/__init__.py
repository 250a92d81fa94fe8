"""Variants of training pairs, so that a model copes with text as people type it."""
