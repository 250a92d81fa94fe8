"""The rules that come before any tokenizer: normalisation, sentences, capitals and protection."""
