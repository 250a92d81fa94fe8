"""The text contract: the text rules and a tokenizer together, as Python and Swift follow them."""
