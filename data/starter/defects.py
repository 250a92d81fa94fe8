"""Faults planted on purpose, so that the quality report has something to find."""

from collections.abc import Iterator
from random import Random

from data.starter.phrases import Phrase, phrases

EACH = 17
FOREIGN_STARTS = phrases("""Je voudrais acheter du pain=I would like to buy bread;
    Nous allons chez nos voisins=We are going to our neighbors' house;
    Elle doit travailler avec son frère=She has to work with her brother""")
FOREIGN_ENDS = phrases("""demain matin=tomorrow morning; ce soir=tonight; aujourd'hui=today;
    cet après-midi=this afternoon; la semaine prochaine=next week; maintenant=now""")


def plant(rng: Random, clean: list[Phrase], spare: list[Phrase]) -> dict[str, list[Phrase]]:
    """Faulty rows by kind. All but the duplicates spoil `spare` pairs, which `clean` lacks."""
    longest = sorted(spare, key=lambda pair: -len(pair.es))[:EACH]
    # Short rows could pass for either language.
    supply = (pair for pair in spare if len(pair.es.split()) >= 6 and pair not in longest)
    shortest = sorted(clean, key=lambda pair: len(pair.en))[:200]
    foreign = [
        Phrase(f"{start.es} {end.es}.", f"{start.en} {end.en}.")
        for start in FOREIGN_STARTS
        for end in FOREIGN_ENDS
    ]
    return {
        "empty side": [
            Phrase(p.es, "") if i % 2 else Phrase("", p.en) for i, p in enumerate(_take(supply))
        ],
        "exact duplicate": rng.sample(clean, EACH),
        "untranslated copy": [Phrase(p.es, p.es) for p in _take(supply)],
        "swapped sides": [Phrase(p.en, p.es) for p in _take(supply)],
        "wrong language": rng.sample(foreign, EACH),
        "HTML markup": [Phrase(f"<p>{p.es}</p>", f"{p.en}<br />") for p in _take(supply)],
        "garbled encoding": _take(_garbled(supply)),
        "numbers that differ": [
            Phrase(f"Mi abuela tiene {age} años.", f"My grandmother is {age + 13} years old.")
            for age in rng.sample(range(61, 87), EACH)
        ],
        "misaligned": [
            Phrase(long.es, short.en)
            for long, short in zip(longest, rng.sample(shortest, EACH), strict=True)
        ],
    }


def _take(pairs: Iterator[Phrase]) -> list[Phrase]:
    return [next(pairs) for _ in range(EACH)]


def _garbled(pairs: Iterator[Phrase]) -> Iterator[Phrase]:
    """UTF-8 read as Latin-1, where that shows and yields no invisible characters."""
    for pair in pairs:
        misread = pair.es.encode().decode("latin-1")
        if misread != pair.es and misread.isprintable():
            yield Phrase(misread, pair.en)
