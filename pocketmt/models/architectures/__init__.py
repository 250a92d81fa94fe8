"""One module for each value of `model.architecture`. Its `ARCHITECTURE` is the class."""
