"""From a Keras model to a verified Core ML bundle."""
