"""The cleaning steps that ablations test."""
