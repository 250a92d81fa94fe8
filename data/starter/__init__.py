"""The generated, model-written starter corpus and the grammar that writes it."""
