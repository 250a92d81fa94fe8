"""From words to token ids and back: subwords, characters, bytes and whole words."""
