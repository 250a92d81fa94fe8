"""Stop words and negations. English stop words are scikit-learn's; the rest is model-written."""

from functools import cache

from pocketmt.corpus.languages import base_code

_NEGATIONS = {
    "en": """no not nor neither never none nobody noone nothing nowhere without cannot cant couldnt
        hasnt""",
    "es": """no ni nunca jamás nada nadie ningún ninguno ninguna ningunos ningunas tampoco sin""",
}
_SPANISH = """
    el la lo los las un una uno unos unas al del
    a ante bajo con contra de desde durante en entre hacia hasta para por según sobre tras
    y e o u pero sino aunque porque pues que si como cuando donde mientras
    yo tú él ella ello nosotros nosotras vosotros vosotras ellos ellas usted ustedes
    me te se nos os le les mí ti sí conmigo contigo
    mi mis tu tus su sus nuestro nuestra nuestros nuestras vuestro vuestra vuestros vuestras
    mío mía míos mías tuyo tuya tuyos tuyas suyo suya suyos suyas
    este esta esto estos estas ese esa eso esos esas aquel aquella aquello aquellos aquellas
    qué quién quiénes quien quienes cuál cuáles cual cuales cómo cuándo dónde cuánto cuánta
    cuántos cuántas cuyo cuya
    algo alguien algún alguno alguna algunos algunas cada otro otra otros otras mismo misma mismos
    mismas todo toda todos todas mucho mucha muchos muchas poco poca pocos pocas tanto tanta
    más menos muy tan ya aún todavía también solo sólo así aquí ahí allí ahora antes después
    entonces siempre
    ser soy eres es somos sois son era eras éramos eran fui fuiste fue fuimos fueron sea seas sean
    será serán sería sido siendo
    estar estoy estás está estamos estáis están estaba estabas estábamos estaban estuve estuvo
    esté estén estará
    haber he has ha hemos habéis han hay había habías habíamos habían hubo haya hayan habrá habría
    hubiera
    tener tengo tienes tiene tenemos tenéis tienen tenía tenían tuve tuvo tenga
"""


@cache
def negations(language: str) -> frozenset[str]:
    """In lower case. It is empty for a language without a list."""
    return frozenset(_NEGATIONS.get(base_code(language), "").split())


@cache
def stop_words(language: str) -> frozenset[str]:
    """In lower case, negations among them. It is empty for a language without a list."""
    match base_code(language):
        case "en":
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

            return frozenset(ENGLISH_STOP_WORDS)
        case "es":
            return frozenset(_SPANISH.split()) | negations(language)
    return frozenset()
