"""The word tokenizer, and its handling of out-of-vocabulary words."""
