"""Marian checkpoints, such as OPUS-MT's: finding, reading and importing them."""
