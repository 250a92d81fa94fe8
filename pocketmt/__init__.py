"""Turn a parallel corpus into a small offline translator for iOS."""

__version__ = "0.1.0"
