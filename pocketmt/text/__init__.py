"""Everything between a user's string and token ids."""
