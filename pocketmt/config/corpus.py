from pocketmt.config.base import Section


class CorpusSettings(Section):
    """Where the sentence pairs are, and how to read them."""

    paths: tuple[str, ...] = ("starter",)
    """Files, folders, globs, URLs, `starter` or `tatoeba`."""
    dev: str | None = None
    """A dev set of your own. By default one is split from the corpus."""
    test: str | None = None
    """A test set of your own. By default one is split from the corpus."""
    source: str = "es"
    """The language to translate from."""
    target: str = "en"
    """The language to translate into."""
    columns: str | None = None
    """The source and target columns, by name or by number from 1, such as `2,1`."""
