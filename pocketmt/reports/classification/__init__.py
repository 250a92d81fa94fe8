"""The report of the experiment on labelled text."""
