"""Seeded random Unicode, weighted towards what normalising and splitting treat specially."""

import random

_BLOCKS = [
    (0x00, 0x7F),
    (0x80, 0x24F),
    (0x300, 0x36F),  # accents
    (0x370, 0x6FF),
    (0x900, 0xFFF),  # Indic and Tibetan, with vowels that compose
    (0x1100, 0x11FF),  # Hangul letters
    (0x1AB0, 0x1AFF),  # marks that recent Unicode versions added
    (0x1E00, 0x206F),
    (0x3000, 0x30FF),
    (0x4E00, 0xD7FF),
    (0xE000, 0xFFFF),
    (0x105C0, 0x105F3),  # letters that compose from Unicode 16 on
    (0x11380, 0x113E2),
    (0x1F300, 0x1FAFF),
    (0x10000, 0x10FFFF),
]
_FRAGMENTS = [
    *"aeounAEJñé\u0301\u0303\u0323.,;!?…\"')»¿。，！」\n\r\u00a0\u2581\ufeff\u1161\u11a8가",
    *"      ",
    *(". ", "... ", "? ", ", ", " Sr. ", "3.5", " la ", "película", " the ", "<UNK>", "<0x41>"),
    *("https://a.es/b", " www.", "@ana", "%@", "%1$d", "{n}", "2024", "🎬", "\ufe0f", "\ufdd0"),
    *(" HOLA ", "'", "’", "n't", "-", "1", ":", " Maria ", " pelicla ", " Cantaron "),
]


def random_strings(count, seed=0):
    rng = random.Random(seed)
    return [_random_string(rng) for _ in range(count)]


def _random_string(rng):
    blocks, share = rng.sample(_BLOCKS, 2), rng.random()
    length = rng.randrange(600 if rng.random() < 0.01 else 30)
    return "".join(
        chr(rng.randint(*rng.choice(blocks))) if rng.random() < share else rng.choice(_FRAGMENTS)
        for _ in range(length)
    )


def random_endings(count, seed=0):
    """Short texts that end in a jumble of stops, closers, spaces and protected items."""
    rng, pieces = random.Random(seed), [*'....   。।"»)」?…,', " etc", "%@", " a.es/b", " 25"]
    starts = ["", "la película", "HOLA", "很好"]
    return [
        rng.choice(starts) + "".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(count)
    ]


def misspelt(sentences, seed=0):
    """Each with slips, other endings and other capitals in some of its words."""
    rng = random.Random(seed)

    def change(word):
        at = rng.randrange(len(word))
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        slips = [head + tail, head + tail[:1] + letter + tail[1:], head + "e" + tail]
        return rng.choice([*slips, word + "es", word[:-1] + "aron", word.title(), word.upper()])

    return [
        " ".join(change(word) if rng.random() < 0.4 else word for word in sentence.split())
        for sentence in sentences
    ]


_WORDS = ["la", "película", "es", "muy", "larga", "el", "final", "no", "de", "gusta"]
_ITEMS = ["@ana{}", "https://example.org/{}x", "{{name{}}}", "`code {}`", "v1.{}.0", "{}", "{} mg"]
_TAGS = [("<b>", "</b>"), ('<a href="/a?b=1&amp;c">', "</a>"), ("<i>", "</i>"), ("[", "](/a)")]
_BLOCKS_AROUND = [
    ("", ""),
    ("<p>", "</p>"),
    ("- ", "\n"),
    ("«", "» "),
    ("3) ", "\n"),
    ("→ ", " ★ "),
]


def marked_up(count, seed=0):
    """Texts with items, tags and ICU messages, each with the items that it holds once."""
    rng = random.Random(seed)

    def phrase(items, depth):
        pieces = [rng.choice(_WORDS)]
        for _ in range(rng.randrange(6)):
            if (draw := rng.random()) < 0.35:
                items.append(rng.choice(_ITEMS).format(700 + len(items)))
                pieces.append(items[-1])
            elif draw < 0.5 and depth < 2:
                start, end = rng.choice(_TAGS)
                pieces.append(start + phrase(items, depth + 1) + end)
            elif draw < 0.55 and not depth:
                one, other = phrase(items, 1), phrase(items, 1)
                pieces.append(f"{{n, plural, one {{# {one}}} other {{# {other}}}}}")
            pieces.append(rng.choice(_WORDS) + rng.choice(["", "", "", "", ",", "."]))
        return " ".join(pieces)

    def text():
        items, blocks = [], rng.choices(_BLOCKS_AROUND, k=rng.randint(1, 2))
        return "\n".join(start + phrase(items, 0) + end for start, end in blocks), items

    return [text() for _ in range(count)]
