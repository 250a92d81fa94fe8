"""The texts of the golden cases. All are model-written; none comes from a corpus."""

EDGE_CASE_TEXTS = (
    "",
    " \u00a0\t\n\u3000\r\n",
    "La canción del pingüino es fantástica.",
    "La cancio\u0301n del pingu\u0308ino es fanta\u0301stica.",
    "El niño sueña con una piña pequeña.",
    "¡Qué guion tan raro! ¿Quién lo habrá escrito?",
    "Mi vecina vio la película 😀 👩🏽\u200d🚀 🇪🇸",
    "这部电影的配乐很美。结局却太仓促了！",
    "Mi\u00a0abuela\u202fvio\u2009dos \u00a0 comedias.",
    "<UNK> <PAD> <START> <STOP> <0x41> \u2581y a\u2581b",
    "El Sr. J. Olmedo le puso un 3.5. Su hija dudó... y le puso un 9.",
    "Primera línea de la reseña.\r\n\r\nSegunda línea\u2028y tercera\n",
    "«SOBERBIA», dijo el crítico; “no es para tanto”, pensé.",
    "Me llamo Xiomara.",
    "Maria vio la pelicla: O’Neill didn't, l'été, 3,5-1:20 €€ ¡cantábamos interesantísimamente!",
    "in\u00advi\u200bsi\ufeffble\x00con\x1btroles\x7f",
    "a\u0301\u0323 \u212b \u1112\u1161\u11ab \u0958 e\U0001e08f\u0301 \U000e0100\U0010fffd İ ﬁ",
    "¿VIO @lucia_r LA PELÍCULA EN https://example.org/Cine?id=7?",
    "Escribe a cine@example.org o al +34 600 123 456 (%1$@, {sala}, %lld entradas) 🎬.",
    "\ufdd0 www.example.org/a_(b). 1️⃣",
    "Qué rollo de secuela, madre mía .",
    "La rodaron en un desván de EE. UU.\n(Salen ogros, duendes, etc.).\nVaya tostón . . .\n.",
    'Mi tía la llamó "un bodrio." ¿Y el doblaje?. 那段配乐太吵。\nफ़िल्म उबाऊ थी।',
    "Pagué 1.471,93 € y -12 °C; 10-15 %, 250 ml, el 14/03/1987 a las 8 a. m. en mi iPhone 4K.",
    "Zuleima Etxeberria rodó 3 planos en Ouagadougou con 12 500 extras y 1 camello.",
    '<p>Pulsa <a href="?a&amp;b">este <b>botón</b></a> &amp; mira <code>a  b</code>.<br>Bah</p>',
    "- **Qué tostón.** Mira [la reseña](https://example.org/a_(b)) y `x`\n2) «Vaya bodrio». ★",
    "Viste {n, plural, =0 {ningún tráiler} one {# tráiler} other {# tráileres de {sala}}}.",
    "Qué bodrio.Menudo guion!no vuelvo. Gritó: “Vaya timo”.\n—¿Otra secuela? —bufó.",
    "That is not what the trailer was about.\nЭто скучный фильм.\nMi guionista es 田中.",
    "La trama empieza despacio en un puerto del norte, " * 30 + "y no termina nunca.",
    "ja" * 400,
)

EDGE_CASE_BYTES = (
    b"a\nb\r\x00c\xc2\x85d\xe2\x80\xa8e",
    b"\xef\xbb\xbf  e\xcc\x81 ",
    b"\xf0\x9f\x98 \x80\xff \xed\xa0\x80 \xc0\xaf \xf4\x90\x80\x80 \xc3",
)

# Plain enough for a small model to be sure of, and odd enough that few corpora hold them.
_SENTENCES = {
    "es": """
        La película es muy larga.
        Esta película no es aburrida.
        El final fue muy triste.
        La música es muy buena.
        La historia no es interesante.
        Los actores son excelentes.
        El director es muy joven.
        Me gusta la música de esta película.
        No me gustó el final.
        A mi hermana le gusta esta película.
        Mi padre vio la película ayer.
        Quiero ver esta película con mi madre.
        Creo que la película es demasiado larga.
        La actriz es muy famosa.
        El libro es mejor que la película.
        No entiendo esta historia.
        ¿Te gustó la música?
        ¿Por qué es tan larga la película?
        El guion es terrible.
        Los personajes son aburridos.
        Mi hermano tiene tres gatos.
        Mi hermana tiene dos caballos.
        Mi madre necesita un coche nuevo.
        Mi padre compró un libro ayer.
        Mi amigo vive en una casa pequeña.
        Mi abuela no bebe café.
        Mi tío quiere comprar una bicicleta.
        Mi hija está en el jardín.
        Nuestro perro es muy viejo.
        Nuestra casa es blanca.
        Tengo siete libros.
        Tenemos cinco perros.
        Necesito cuatro sillas.
        Necesitamos más leche.
        No tengo un gato negro.
        Quiero una camisa verde.
        Ella tiene un coche azul.
        Él compró seis manzanas.
        Ellos viven cerca del hospital.
        El gato está en la cocina.
        El médico está muy cansado.
        El hotel es muy pequeño.
        La ventana no está abierta.
        La sopa no está fría.
        Los niños están en el hotel.
        Este queso es muy caro.
        Esta mesa es demasiado grande.
        ¿Dónde está mi camisa roja?
        ¿Dónde compraste esta silla?
        ¿Tienes un caballo?
        ¿Cuántos gatos tiene tu hermana?
        ¿Por qué está triste tu madre?
        Hay tres libros en mi coche.
        Sé que tu hermano está enfermo.
        Creo que mi perro está cansado.
        No sé dónde está mi gato.
    """,
    "en": """
        The film is very long.
        This movie is not boring.
        The ending was very sad.
        The music is very good.
        The story is not interesting.
        The actors are excellent.
        The director is very young.
        My father saw the movie yesterday.
        My brother has three cats.
        My sister has two horses.
        My mother needs a new car.
        My daughter is in the garden.
        Our dog is very old.
        I have seven books.
        We have five dogs.
        I need four chairs.
        I want a green shirt.
        The cat is in the kitchen.
        The hotel is very small.
        This cheese is very expensive.
        Where is my red shirt?
        There are three books in my car.
    """,
    "fr": """
        Le film est très long.
        La musique est très belle.
        Mon frère a trois chats.
        Notre chien est très vieux.
        J'ai sept livres.
        Où est ma chemise rouge ?
    """,
    "de": """
        Der Film ist sehr lang.
        Die Musik ist sehr gut.
        Mein Bruder hat drei Katzen.
        Unser Hund ist sehr alt.
        Ich habe sieben Bücher.
        Wo ist mein rotes Hemd?
    """,
    "zh": """
        这部电影很长。
        我不喜欢这个故事。
        我哥哥有三只猫。
        我们的狗很老。
        我有七本书。
        我的红衬衫在哪里？
    """,
}


def sentences_in(language: str) -> list[str]:
    """Return short everyday and film-review sentences in `language`.

    A language that has none gets a few from each of the others.
    """
    by_language = {
        code: [line.strip() for line in block.strip().split("\n")]
        for code, block in _SENTENCES.items()
    }
    code = language.lower().replace("_", "-").partition("-")[0]
    return by_language.get(code) or [each for texts in by_language.values() for each in texts[:3]]
