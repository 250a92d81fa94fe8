"""Architectures, each written once in Keras 3."""
