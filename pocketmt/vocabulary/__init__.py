"""The vocabulary stage: learning the text contract, and encoding the training set."""
