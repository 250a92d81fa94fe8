"""Running a saved bundle, without TensorFlow."""
