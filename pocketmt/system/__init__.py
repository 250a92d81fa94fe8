"""Process-level helpers: environment variables, installed files, memory and secret redaction."""
