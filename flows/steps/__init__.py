"""The steps that several flows share. Each wires one or two stages."""
