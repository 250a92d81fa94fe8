from pocketmt.corpus.tables import SPLIT
from pocketmt.storage.tables import TableWriter
from tests.commands import starter_pairs

SENTENCES = [
    (
        "El tren de la mañana salió con mucho retraso por culpa de la nieve.",
        "The morning train left very late because of the snow.",
    ),
    (
        "Los viajeros, que llevaban horas esperando en el andén sin calefacción ni noticias, "
        "pidieron que se les devolviera el precio del billete.",
        "The passengers, who had been waiting for hours on the platform with no heating and no "
        "news, asked for the price of the ticket to be refunded.",
    ),
    (
        "La compañía prometió una respuesta antes de 2031.",
        "The company promised an answer before 2031.",
    ),
    (
        "Nadie en el pueblo recuerda un invierno tan largo ni tan frío como el de este año.",
        "Nobody in the village remembers a winter as long or as cold as this year's.",
    ),
]


def joined(pairs):
    return tuple(" ".join(side) for side in zip(*pairs, strict=True))


def plain_pairs(count):
    return list(map(tuple, starter_pairs(count)))


def write_rows(path, pairs, corpora=None, group_rows=100_000):
    """Row ids are 10, 20, 30..., as they have gaps in a real training set."""
    sources, targets = zip(*pairs, strict=True)
    columns = {"id": range(10, 10 * len(pairs) + 1, 10), "source": sources, "target": targets}
    with TableWriter(path, SPLIT, group_rows) as table:
        table.add(columns | {"flags": [[]] * len(pairs), "corpus": corpora or ["a"] * len(pairs)})
    return path
