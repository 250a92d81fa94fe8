"""The model card that goes into each bundle."""
