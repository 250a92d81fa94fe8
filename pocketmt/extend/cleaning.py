"""What a cleaning step's plug-in needs."""

from pocketmt.cleaning.steps import CharacterRewrite, Repair, RowFilter, Tokenizer, WordRewrite

__all__ = ["CharacterRewrite", "Repair", "RowFilter", "Tokenizer", "WordRewrite"]
