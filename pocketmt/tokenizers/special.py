"""Token ids that are the same in every vocabulary. No text encodes to them."""

PAD, UNK, START, STOP = range(4)
SPECIAL_TOKENS = ("<PAD>", "<UNK>", "<START>", "<STOP>")
