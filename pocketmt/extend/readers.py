"""What a reader's plug-in needs."""

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.rows import Pair, Unreadable
from pocketmt.errors import InputError

__all__ = ["CorpusSettings", "Document", "InputError", "Pair", "Unreadable"]
