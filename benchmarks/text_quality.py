"""Whether a bundle keeps names, quantities and glossary terms, and knows when it is wrong.

    POCKETMT_CORPORA=... python benchmarks/text_quality.py laptop|general BUNDLE

The first argument says which corpus it was trained on, and so which names are rare. Names and
quantities are counted here, by code that shares nothing with the protection.
Exits with 1 if a target is missed.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path

import pandas as pd
from general_quality import as_pairs, read_lines, test_sets
from reference_data import corpora, split_file
from sacrebleu.metrics import BLEU, CHRF
from sklearn.metrics import roc_auc_score
from targets import conclude

from pocketmt.runtime.translator import Translator

RARE = 5
GLOSSARY_SENTENCES = 200
SHOWN = 20
AUC = {"laptop": 0.94, "general": 0.88}
# Model-written, and not what a model would choose by itself.
GLOSSARY = {
    "película": "motion picture", "libro": "volume", "coche": "automobile", "casa": "residence",
    "hotel": "guest house", "precio": "price tag", "producto": "article", "perro": "hound",
    "habitación": "suite", "ciudad": "metropolis", "gobierno": "administration", "dinero": "cash",
    "teléfono": "handset", "trabajo": "occupation", "escuela": "academy", "comida": "fare",
    "fin de semana": "week-end", "Estados Unidos": "USA", "cámara": "CamPro", "amigo": "amigo",
}  # fmt: skip

WORD = re.compile(r"[^\W\d_]+")
NUMBER = re.compile(r"(?:(?<![\w.,])-)?\d+(?:[.,]\d+| \d{3}(?!\d))*")


def word_counts(model: str) -> Counter[str]:
    general = sorted(corpora().glob("general/train/*")) if model == "general" else []
    sources = (as_pairs(read_lines(path)).source for path in [split_file("train"), *general])
    return Counter(word for side in sources for word in WORD.findall(" ".join(side).lower()))


def quantities(text: str, decimal: str) -> list[object]:
    """Values, and signs of currency and per cent. Digits that are no number count as written."""
    group = "[. ]" if decimal == "," else "[, ]"
    found: list[object] = re.findall(r"[$€£¥%]", text)
    for number in NUMBER.findall(re.sub(r"\s", " ", text)):
        plain = re.sub(rf"{group}(?=\d{{3}}(?!\d))", "", number).replace(decimal, ".")
        found.append(Decimal(plain) if re.fullmatch(r"-?\d+(\.\d+)?", plain) else number)
    return found


def kept(
    rows: pd.DataFrame, in_source: Callable[[str], Iterable], in_english: Callable[[str], Iterable]
) -> tuple[int, int]:
    """Of what source and reference share, how many the translation has, and how many there are."""
    through = total = 0
    for row in rows.itertuples():
        shared = Counter(in_source(row.source)) & Counter(in_english(row.target))
        through += (shared & Counter(in_english(row.text))).total()
        total += shared.total()
    return through, total


def translated(translator: Translator, pairs: pd.DataFrame) -> pd.DataFrame:
    rows = pairs.join(pd.DataFrame(translator.translate_many(pairs.source)))
    score = CHRF().sentence_score
    return rows.assign(chrf=[score(x.text, [x.target]).score for x in rows.itertuples()])


def area_under_curve(rows: pd.DataFrame, column: str) -> float:
    clear = rows[(rows.chrf > 60) | (rows.chrf < 30)]
    return roc_auc_score(clear.chrf > 60, clear[column])


def check_set(name: str, rows: pd.DataFrame, counts: Counter[str]) -> dict[str, bool]:
    def rare_names(text: str) -> list[str]:
        return [x for x in WORD.findall(text) if x[0].isupper() and counts[x.lower()] < RARE]

    texts, references = rows.text.tolist(), [rows.target.tolist()]
    bleu, chrf = (each.corpus_score(texts, references).score for each in (BLEU(), CHRF()))
    names = kept(rows, rare_names, WORD.findall)
    numbers = kept(rows, lambda text: quantities(text, ","), lambda text: quantities(text, "."))
    foreign = sum(any("language" in each for each in warnings) for warnings in rows.warnings)
    print(
        f"{name}: {bleu:.1f} / {chrf:.1f}; names {names[0]} of {names[1]}; quantities {numbers[0]} "
        f"of {numbers[1]}; reliable {rows.reliable.mean():.1%}, with a mean chrF of "
        f"{rows.chrf[rows.reliable].mean():.1f}; {foreign} of {len(rows)} taken as foreign"
    )
    targets = {f"{name}: at most 1% taken for another language": foreign <= 0.01 * len(rows)}
    if name != "tatoeba":
        targets[f"{name}: 95% of rare names"] = names[0] >= 0.95 * names[1]
        targets[f"{name}: 99% of quantities"] = numbers[0] >= 0.99 * numbers[1]
    return targets


def glossary_share(translator: Translator, pairs: pd.DataFrame) -> float:
    term = re.compile(rf"\b(?:{'|'.join(GLOSSARY)})\b", re.IGNORECASE)
    listed = {source.lower(): target.lower() for source, target in GLOSSARY.items()}
    sources = pairs.source[pairs.source.str.contains(term)].drop_duplicates()
    sources = sources.sample(GLOSSARY_SENTENCES, random_state=0).tolist()
    texts = [each.text for each in translator.with_glossary(GLOSSARY).translate_many(sources)]
    held = sum(
        all(listed[each.lower()] in text.lower() for each in term.findall(source))
        for source, text in zip(sources, texts, strict=True)
    )
    print(f"Glossary: {held} of {len(sources)} hold their terms")
    for source, text in zip(sources[:SHOWN], texts, strict=False):
        print(f"  {source}\n    {text}")
    return held / len(sources)


def print_cost(translator: Translator, sources: list[str]) -> None:
    """One sentence at a time, as an app translates."""
    for step in (translator.splitter.split, translator.translate):
        started = time.perf_counter()
        for source in sources:
            step(source)
        print(f"{step.__name__}: {(time.perf_counter() - started) / len(sources) * 1e3:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=AUC)
    parser.add_argument("bundle", type=Path)
    options = parser.parse_args()
    translator, counts = Translator.load(options.bundle), word_counts(options.model)
    sets = {name: translated(translator, pairs) for name, pairs in test_sets().items()}
    targets: dict[str, bool] = {}
    for name, rows in sets.items():
        targets |= check_set(name, rows, counts)

    # As many of each, so that the larger and easier set does not decide.
    size = len(sets["reviews"])
    pooled = pd.concat([sets["reviews"], sets["tatoeba"].sample(size, random_state=0)])
    area, by_score = (area_under_curve(pooled, column) for column in ("confidence", "score"))
    print(f"AUC on reviews and Tatoeba: {area:.3f}; of the search score alone, {by_score:.3f}")
    targets[f"an AUC of {AUC[options.model]}"] = area >= AUC[options.model]
    if options.model == "laptop":
        targets["at most 15% of FLORES reliable"] = sets["flores"].reliable.mean() <= 0.15
        targets["70% of Tatoeba reliable"] = sets["tatoeba"].reliable.mean() >= 0.7
    targets["98% of terms"] = glossary_share(translator, pd.concat(sets.values())) >= 0.98
    print_cost(translator, sets["tatoeba"].source.head(GLOSSARY_SENTENCES).tolist())
    conclude(targets)


if __name__ == "__main__":
    main()
