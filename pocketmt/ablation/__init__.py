"""Experiments that decide which cleaning is used."""
