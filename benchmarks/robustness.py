"""How a bundle copes with capitals, phone typing and protected items.

    POCKETMT_CORPORA=... python benchmarks/robustness.py BUNDLE

The bundle is the laptop preset's, on the reference split. Exits with 1 if a target is missed.
"""

import argparse
import random
import sys
from pathlib import Path

from reference_data import split_pairs
from sacrebleu.metrics import BLEU, CHRF

from pocketmt.evaluation.behaviour import retype_as_on_phone
from pocketmt.runtime.translator import Translator

# Model-written. Each letter in brackets is filled with an item of that kind.
FRAMES = """
    Abre [u] en tu teléfono.|Lo encontré en [u] ayer.|¿Has visto [u]?|Las fotos están en [u].
    No entiendo por qué [u] no funciona.|Mira esto: [u]|Si tienes tiempo, lee [u], por favor.
    Compré el billete en [u] y pagué con tarjeta.|Escribe a [e] antes del lunes.
    Mi dirección es [e].|¿Puedes enviar la carta a [e]?|Recibí un mensaje de [e] esta mañana.
    No respondas a [e], por favor.|[e] ya no existe.|Pregunta en [e] o visita [u].
    Gracias, [a].|[a] quiere hablar contigo.|¿Conoces a [a]?|Fui al cine con [a] y [a].
    Dile a [a] que llego tarde.|[a] no sabe dónde vivo.|hola [a] como estas
    Tu código es [n].|Llama al [n] si necesitas ayuda.|El pedido [n] llegará mañana.
    ¿Es [n] tu número?|No recuerdo si era [n] o [n].|La casa cuesta [n] dólares.
    MI NÚMERO ES [n].|Me encanta esta canción [j]|[j] ¡Feliz cumpleaños!|Estoy muy cansado [j].
    Gracias por todo. [j]|Tengo un perro [j] y dos gatos [j].|no puedo ir hoy [j]
    ¿Vienes a la fiesta? [j] Dímelo pronto.|Tienes [p] mensajes nuevos.|Hola, [p].
    [p] te envió una foto.|No se pudo abrir [p].|¿Quieres borrar [p]?|Quedan [p] días.
    [p] y [p] están esperando.|Página [p] de [p]|La reunión con [p] empieza en [p] minutos.
    [a], tu pedido [n] está listo [j]|Envía [p] a [e] hoy.|[a] escribió [u] [j]
    ¡MIRA [u] AHORA!|[p] llamó a [p] desde el [n], y [a] lo contó en [u].
"""
ITEMS = {
    "u": "https://example.org/a# http://example.com/buscar?q=niño&p=# www.example.net/Foto_(#) "
    "example.com/p/# https://example.org:8080/a.b/#.html tienda#.example.com",
    "e": "ana#@example.org j.pérez+#@correo.example.com INFO#@EXAMPLE.NET a_b-#@example.es",
    "a": "@lucia_# @Tom# @el.club# @niña#",
    "n": "#4821 #00-123-456 +34~6#0~123~456 0#57204419 AB-#731",
    "j": "😀 ❤️ 👍🏽 🇲🇽 👩‍👩‍👧 🎉🎉 ☀️ 1️⃣ 🫶 🏳️‍🌈 ⭐",
    "p": r"%@ %d %lld %1$@ %2$s %.2f %(name)s {name} {0} {{user}} ${total} \(count)",
}
FILLINGS = 10
SHOWN = (
    "Hay un perro debajo de la silla.",
    "Este libro te va a encantar.",
    "No me gustó nada el final.",
    "Es la peor película que he visto.",
    "donde esta la estacion",
    "¿DÓNDE ESTÁ LA ESTACIÓN?",
    "Tienes %d mensajes de @lucia_r 🎉",
)


def protected_sentences() -> list[tuple[str, list[str]]]:
    draw = random.Random(0)
    found: list[tuple[str, list[str]]] = []
    frames = [frame for line in FRAMES.strip().splitlines() for frame in line.strip().split("|")]
    for frame in frames:
        fillings = dict(filled(frame, draw) for _ in range(10 * FILLINGS))
        found += list(fillings.items())[:FILLINGS]
    return found


def filled(text: str, draw: random.Random) -> tuple[str, list[str]]:
    items = []
    for kind, forms in ITEMS.items():
        for form in draw.sample(forms.split(), text.count(f"[{kind}]")):
            items.append(form.replace("#", str(draw.randint(10, 99))).replace("~", " "))
            text = text.replace(f"[{kind}]", items[-1], 1)
    return text, items


def protected_share(translator: Translator) -> float:
    sentences = protected_sentences()
    results = translator.translate_many(text for text, _ in sentences)
    kept = [
        result.text.count(item) == 1
        for (_, items), result in zip(sentences, results, strict=True)
        for item in items
    ]
    placed = sum("item_misplaced" not in each.warnings for each in results)
    print(
        f"{sum(kept)} of {len(kept)} items stand once and unchanged; "
        f"the model itself placed every item in {placed} of {len(sentences)} sentences"
    )
    return sum(kept) / len(kept)


def typing_shares(translator: Translator) -> list[float]:
    test = split_pairs("test")
    references, scores = [test.target.tolist()], []
    for style, retype in (("clean", str), ("capitals", str.upper), ("phone", retype_as_on_phone)):
        texts = [each.text for each in translator.translate_many(map(retype, test.source))]
        scores.append(CHRF(lowercase=True).corpus_score(texts, references).score)
        bleu = BLEU(lowercase=True).corpus_score(texts, references).score
        print(f"{style}: BLEU {bleu:.1f}, chrF {scores[-1]:.1f} ({scores[-1] / scores[0]:.1%})")
    return [score / scores[0] for score in scores[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    translator = Translator.load(parser.parse_args().bundle)
    for source, result in zip(SHOWN, translator.translate_many(SHOWN), strict=True):
        print(f"| {source} | {result.text} |")
    targets = {
        "99% of protected items survive": protected_share(translator) >= 0.99,
        "90% of chrF is kept, ignoring case": min(typing_shares(translator)) >= 0.9,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
