"""The cleaning experiment on labelled text, judged by classifiers."""
