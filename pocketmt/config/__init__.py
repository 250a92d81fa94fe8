"""Typed settings. Plain data only: a stage's cache key holds their values, not this code."""
