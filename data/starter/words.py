"""The everyday word list, grouped by what makes sense together."""

from data.starter.grammar import Noun, Person, nouns
from data.starter.phrases import phrases

# "He" and "she" are never dropped: the Spanish would then have two translations.
UNSPOKEN = [
    Noun("", "I", Person.YO),
    Noun("", "you", Person.TU),
    Noun("", "we", Person.NOSOTROS),
    Noun("", "they", Person.ELLOS),
]
PRONOUNS = [
    Noun("yo", "I", Person.YO),
    Noun("tú", "you", Person.TU),
    Noun("él", "he"),
    Noun("ella", "she", feminine=True),
    Noun("nosotros", "we", Person.NOSOTROS),
    Noun("ellos", "they", Person.ELLOS),
    Noun("ellas", "they", Person.ELLOS, feminine=True),
]
NAMES = [Noun(name, name) for name in ("Tom", "Juan", "Carlos")] + [
    Noun(name, name, feminine=True) for name in ("Ana", "María", "Laura")
]
LISTENERS = [*NAMES, *phrases("mamá=Mom; papá=Dad; señor=sir; amigo=friend")]
RELATIVES = nouns("""la madre=mother; el padre=father; el hermano=brother; la hermana=sister;
    el hijo=son; la hija=daughter; el abuelo=grandfather; la abuela=grandmother; el tío=uncle;
    la tía=aunt; el amigo=friend; la amiga=friend; los padres=parents; los amigos=friends;
    las hermanas=sisters; el vecino=neighbor; los abuelos=grandparents""")
STRANGERS = nouns("""el hombre=man; la mujer=woman; el niño=boy; la niña=girl;
    los niños=children; los estudiantes=students""")
JOBS = nouns("""el médico=doctor; el profesor=teacher; el estudiante=student; el actor=actor;
    el ingeniero=engineer; el abogado=lawyer; la médica=doctor; la profesora=teacher;
    la estudiante=student; la actriz=actress; la ingeniera=engineer; la abogada=lawyer""")
TRAITS = phrases("""alto=tall; joven=young; amable=kind; inteligente=smart; fuerte=strong;
    simpático=nice; tímido=shy; feliz=happy; famoso=famous; generoso=generous""")
MOODS = phrases("""cansado=tired; feliz=happy; triste=sad; enfermo=sick; ocupado=busy;
    nervioso=nervous; enojado=angry; preocupado=worried; listo=ready; aburrido=bored""")
FEELINGS = phrases("hambre=hungry; sed=thirsty; frío=cold; calor=hot; sueño=sleepy; miedo=afraid")

PETS = nouns("el gato=cat; el perro=dog; el ratón=mouse; el conejo=rabbit; el pájaro=bird")
CLOTHES = nouns("""la camisa=shirt; el abrigo=coat; el sombrero=hat; la chaqueta=jacket;
    los zapatos=shoes; el vestido=dress""")
SMALL_THINGS = CLOTHES + nouns("""el libro=book; el teléfono=phone; la pelota=ball;
    el reloj=watch; la bolsa=bag; el paraguas=umbrella; el lápiz=pencil; las llaves=keys;
    la taza=cup; la caja=box; la maleta=suitcase; la cámara=camera""")
FURNITURE = nouns("la mesa=table; la cama=bed; la silla=chair; el sofá=sofa; el escritorio=desk")
BIG_THINGS = FURNITURE + nouns("""el coche=car; la casa=house; la bicicleta=bicycle;
    la computadora=computer""")
THINGS = SMALL_THINGS + BIG_THINGS
LOOKS = phrases("""nuevo=new; viejo=old; grande=big; pequeño=small; bonito=pretty; caro=expensive;
    barato=cheap; rojo=red; azul=blue; verde=green; negro=black; blanco=white; amarillo=yellow""")
DRAWBACKS = phrases("viejo=old; grande=big; pequeño=small; caro=expensive")
GRADABLE_LOOKS = DRAWBACKS + phrases("bonito=pretty; barato=cheap")
GIFTS = nouns("el regalo=gift; el libro=book; la carta=letter; el pastel=cake; la flor=flower")
POSITIONS = phrases("debajo de=under; encima de=on top of; detrás de=behind; al lado de=next to")
DIRECTIONS = phrases("""lejos de=far from; cerca de=near; detrás de=behind; al lado de=next to;
    delante de=in front of""")

FOODS = nouns("""el pan=bread; el arroz=rice; el pollo=chicken; el pescado=fish; la carne=meat;
    la sopa=soup; la pizza=pizza; la pasta=pasta; los huevos=eggs""")
SNACKS = nouns("""el queso=cheese; la fruta=fruit; el chocolate=chocolate; las manzanas=apples;
    el helado=ice cream; las naranjas=oranges""")
PORTIONS = nouns("""la manzana=apple; la naranja=orange; el huevo=egg; la ensalada=salad;
    la hamburguesa=hamburger; la pizza=pizza""")
COFFEE = Noun("café", "coffee")
HOT_DRINKS = [COFFEE, *nouns("el té=tea; la leche=milk")]
DRINKS = HOT_DRINKS + nouns("el vino=wine; la cerveza=beer")
# Agua is feminine but takes "el", so it only ever appears bare.
BEVERAGES = [*DRINKS, *phrases("agua=water; jugo=juice")]
TASTES = phrases("frío=cold; caliente=hot; delicioso=delicious; bueno=good")

BUILDINGS = nouns("""el banco=bank; el museo=museum; el restaurante=restaurant; la tienda=store;
    la biblioteca=library; el mercado=market; la farmacia=pharmacy; la oficina=office""")
PLACES = BUILDINGS + nouns("""el parque=park; el hotel=hotel; el hospital=hospital;
    el aeropuerto=airport; la estación=station; el teatro=theater""")
ROOMS = nouns("la cocina=kitchen; el baño=bathroom; el jardín=garden; el dormitorio=bedroom")
REGIONS = phrases("""Madrid=Madrid; Londres=London; México=Mexico; España=Spain; Francia=France;
    Nueva York=New York; Italia=Italy""")
LANGUAGES = phrases("español=Spanish; inglés=English; francés=French; alemán=German")
DAYS = phrases("""lunes=Monday; martes=Tuesday; miércoles=Wednesday; jueves=Thursday;
    viernes=Friday; sábado=Saturday; domingo=Sunday""")
NUMBERS = phrases("""dos=two; tres=three; cuatro=four; cinco=five; seis=six; siete=seven;
    ocho=eight; nueve=nine; diez=ten; once=eleven; doce=twelve""")
HABITS = phrases("todos los días=every day; los domingos=on Sundays; por la noche=at night")
EARLIER = phrases("""ayer=yesterday; anoche=last night; esta mañana=this morning;
    la semana pasada=last week""")
LATER = phrases("mañana=tomorrow; hoy=today; esta noche=tonight; la próxima semana=next week")
GREETINGS = phrases("""hola=hello; adiós=goodbye; buenos días=good morning; gracias=thank you;
    buenas tardes=good afternoon; buenas noches=good night; hasta mañana=see you tomorrow;
    hasta luego=see you later; muchas gracias=thank you very much; lo siento=I am sorry;
    feliz cumpleaños=happy birthday; buena suerte=good luck; te quiero=I love you;
    te amo=I love you; de nada=you are welcome; no sé=I don't know; no lo sé=I don't know;
    no entiendo=I don't understand; mucho gusto=nice to meet you; sí=yes; por favor=please;
    estoy bien=I am fine; necesito ayuda=I need help""")
SMALL_TALK = phrases("""cómo estás=how are you; qué hora es=what time is it; dónde estás=where
    are you; cuántos años tienes=how old are you; qué haces=what are you doing;
    puedes ayudarme=can you help me; de dónde eres=where are you from""")
