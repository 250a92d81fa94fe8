"""XLIFF, TMX, PO and CSV as translation tools write them."""

import random
from xml.sax.saxutils import escape

import pytest

from pocketmt.corpus.readers.catalogue import A_KEY, FUZZY, NOT_A_TRANSLATION
from pocketmt.errors import InputError
from tests.corpus import helpers
from tests.corpus.catalogues import rows_of
from tests.corpus.helpers import FLIPPED, PAIRS, read, save, tsv, xliff1, xliff2

TOOLS = (
    'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff" '
    'xmlns:m="http://www.memsource.com/mxlf/2.0" version='
)


def trans_unit(source, target, unit="", on_target="", after=""):
    sides = f"<source>{source}</source><target {on_target}>{target}</target>"
    return f"<trans-unit {unit}>{sides}{after}</trans-unit>\n"


@pytest.fixture
def xliff(tmp_path):
    def xliff(units, wrap=xliff1, **options):
        return rows_of(save(tmp_path / "x.xlf", wrap(units).replace("version=", TOOLS)), **options)

    return xliff


@pytest.mark.parametrize("seed", range(4))
def test_segments_pair_by_id_whatever_their_order_and_state(xliff, seed):
    rng = random.Random(seed)
    present = rng.sample(range(6), 5)
    levels = {n: rng.choice(["Translated", "ApprovedSignOff", "Draft"]) for n in present}

    def marks(side, order):
        return "".join(f'<mrk mtype="seg" mid="1_x0020_{n}">{PAIRS[n][side]}</mrk>' for n in order)

    states = "".join(f'<sdl:seg id="1 {n}" conf="{level}"/>' for n, level in levels.items())
    after = f"<seg-source>{marks(1, range(6))}</seg-source><sdl:seg-defs>{states}</sdl:seg-defs>"
    unit = trans_unit("All of it", f'<g id="1">{marks(0, present)}</g>', after=after)
    result = xliff(unit)
    assert result.pairs == [PAIRS[n] for n in sorted(present) if levels[n] != "Draft"]
    assert len(result.rows) == 6
    assert xliff(unit, keep_unapproved=True).pairs == [PAIRS[n] for n in sorted(present)]


@pytest.mark.parametrize(
    ("unit", "on_target", "state"),
    [
        ('approved="no"', "", "approved=no"),
        ("", 'state="new"', "new"),
        ("", 'state="x-Rejected"', "x-Rejected"),
        ("", 'state="translated" state-qualifier="rejected-grammar"', "rejected-grammar"),
        ("", 'state-qualifier="mt-suggestion"', "mt-suggestion"),
        ("", 'state="final" state-qualifier="fuzzy-match"', None),
        ('mq:status="PartiallyEdited"', "", "PartiallyEdited"),
        ('mq:status="Reviewer1Confirmed"', "", None),
        ('m:confirmed="0"', "", "unconfirmed"),
        ("", "", None),
    ],
)
def test_states(xliff, unit, on_target, state):
    text = trans_unit(*FLIPPED[0], unit, on_target)
    assert xliff(text).reasons == ([f"not approved: {state}"] if state else [])
    assert xliff(text, keep_unapproved=True).pairs == PAIRS[:1]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('a <mrk mtype="x-sdl-deleted">no</mrk> <mrk mtype="x-sdl-added">b</mrk>', "a b"),
        ('a<mrk mtype="x-mq-tc" mq:tctype="del">no</mrk><mrk mq:tctype="ins">b</mrk>', "ab"),
        ('<mrk mtype="x-sdl-comment">a</mrk><mrk mtype="x-sdl-location"/> b', "a b"),
        ('<mrk mtype="seg">Uno.</mrk><mrk mtype="seg">Dos.</mrk>', "Uno. Dos."),
        (f"a <ph>{escape('<br/>')}</ph> b<ph>\\n</ph>c<x id='LINE_BREAK'/>d", "a b c d"),
        ('a<ph id="1">&lt;mq:ch val="\n" /&gt;</ph>b', "a b"),
        ('a <ph id="1">&lt;mq:rxt displaytext="x" val="%s" /&gt;</ph>', "a %s"),
        ('a <ph id="2">{}</ph> b <ph id="3">&lt;field n="1"/&gt;</ph>', "a {2} b {3}"),
        ("<bpt>{\\b </bpt>H<ept>}</ept>ola <bx id='1'/>a<ex id='1'/>", "Hola a"),
        ('<g ctype="x-html-li">Uno</g><g ctype="x-html-li">Dos</g>', "Uno Dos"),
        ('a <x id="ICU" equiv-text="{n, plural, other {many}}"/>', "a {ICU}"),
        ('a<x id="7"/>b <x id="8"/>', "a b {8}"),
    ],
)
def test_inline_codes(xliff, written, text):
    tags = '<tag id="7"><ph name="br">&lt;br/&gt;</ph></tag><tag id="8"><ph>&lt;pic/&gt;</ph></tag>'
    suggestion = "<note>no</note><alt-trans><target>no</target></alt-trans>"
    unit = trans_unit("Some text", written, after=suggestion)
    assert xliff(f"<tag-defs>{tags}</tag-defs>{unit}").pairs == [(text, "Some text")]


def test_xliff_2_codes_and_matches(xliff):
    side = '<pc id="1">{}</pc><ph id="2" subType="xlf:lb"/><ph id="3" dataRef="d"/> <ph id="4"/>'
    unit = f"""<unit><originalData><data id="d">%s</data></originalData><matches><match>
        <originalData><data id="d">no</data></originalData><source>No</source><target>No</target>
        </match></matches><segment><source>{side.format("Hi")}</source>
        <target>{side.format("Hola")}</target></segment></unit>"""
    assert [row[1:3] for row in xliff(unit, xliff2).rows] == [("Hola %s {4}", "Hi %s {4}")]


def test_a_language_on_a_unit_or_a_target_overrides_the_files(xliff):
    result = xliff(
        trans_unit("Hello", "Bonjour", on_target='xml:lang="fr"')
        + trans_unit("Hello", "Hallo", unit='xml:lang="de"')
        + trans_unit(*FLIPPED[0], unit='xml:lang="en"', on_target='xml:lang="es-ES_tradnl"')
        + trans_unit(*PAIRS[1], on_target='xml:lang="en"').replace(
            "<source", '<source xml:lang="es"'
        )
    )
    assert (result.pairs, result.reasons) == (PAIRS[:2], ["in other languages"] * 2)


def test_xcodes_substitutions_are_put_together(xliff):
    case = 'id="k|==|substitutions.n.plural.{}"'.format
    result = xliff(
        trans_unit("%1$lld books", "%1$lld libros", case("other"))
        + trans_unit("%1$#@n@ left", "Hay %1$#@n@", 'id="k"')
        + trans_unit("%1$lld book", "%1$lld libro", case("one"), 'state="needs-review-l10n"')
        + trans_unit("", "%1$lld de libros", case("many"))
    )
    assert result.pairs == [
        ("Hay %1$lld libros", "%1$lld books left"),
        ("Hay %1$lld de libros", "%1$lld books left"),
    ]
    assert result.reasons == ["not approved: needs-review-l10n"]


def test_a_key_among_sentences_is_set_aside(xliff):
    odd = [("cart_title", "Cesta"), ("Node.js", "Node.js"), ("e.g.", "p. ej."), ("iPhone", "Móvil")]
    result = xliff("".join(trans_unit(*pair) for pair in FLIPPED + odd))
    assert (result.pairs, result.reasons) == (PAIRS + [x[::-1] for x in odd[1:]], [A_KEY])


def test_keys_in_tmx_and_in_a_string_catalogue_are_set_aside(tmp_path):
    path = helpers.write_tmx(tmp_path, [*PAIRS, ("Cesta", "cart.title")])
    assert rows_of(path).reasons == [A_KEY]
    strings = {f"saveButton{n}": {"localizations": {"es": helpers.unit("Guardar")}} for n in "123"}
    assert (
        rows_of(save(tmp_path / "x.xcstrings", helpers.xcstrings(strings))).reasons == [A_KEY] * 3
    )


@pytest.mark.parametrize("key", ["saveButton{}", "save-button-{}", "SAVE_{}", "100{}"])
def test_sources_that_are_keys_of_any_style_are_refused(xliff, key):
    with pytest.raises(InputError, match="sources are keys"):
        xliff("".join(trans_unit(key.format(n), es) for n, (es, _) in enumerate(PAIRS)))


def test_tmx_codes_and_states(tmp_path):
    side = '<bpt i="1" type="bold"/>{}<ept i="1"/><ph type="lb"/>{} <ph x="2"/>'
    variants = "".join(
        f'<tuv xml:lang="{tag}"><seg>{side.format(*words)}</seg></tuv>'
        for tag, words in (("ES-es_tradnl", ("Abre", "ya")), ("en-US-x-shop", ("Open", "now")))
    )
    draft = '<prop type="x-ConfirmationLevel">Draft</prop>'
    text = f"<tmx><body><tu>{variants}</tu><tu>{draft}{variants}</tu></body></tmx>"
    result = rows_of(path := save(tmp_path / "x.tmx", text))
    assert result.pairs == [("Abre ya {2}", "Open now {2}")]
    assert result.reasons == ["not approved: Draft"]
    assert rows_of(path, keep_unapproved=True).pairs == result.pairs * 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("AT&T</seg></tuv></tu></tmx>", "bare ampersand"),
        ("1 < 2</seg></tuv></tu></tmx>", "bare <"),
        ("a&nbsp;b</seg></tuv></tu></tmx>", "&nbsp;"),
        ("<b>a</seg></tuv></tu></tmx>", "<b> from line 2 is still open at </seg>"),
        ("a", "cut short"),
    ],
)
def test_malformed_xml_gets_its_cause_and_line(tmp_path, fault, cause):
    with pytest.raises(InputError, match=f"line 2.*{cause}"):
        read(save(tmp_path / "x.tmx", f"<tmx>\n<tu><tuv><seg>{fault}"))


def test_po_escapes_are_bytes_in_its_charset(tmp_path):
    def translation(charset, written):
        header = f'msgid ""\nmsgstr "Language: es\\nContent-Type: text/plain; charset={charset}\\n"'
        path = save(tmp_path / "x.po", f'{header}\nmsgid "a" msgstr {written} # Note\n')
        return rows_of(path).pairs[0][0]

    assert translation("ISO-8859-1", r'"a\361o\xe9\41\a\?"') == "añoé!\a?"
    assert translation("UTF-8", r'"a\303"' + "\n" + r'"\xb1" "o"') == "año"


def test_po_fields_that_are_not_translations(tmp_path):
    path = helpers.write_po(tmp_path, [*PAIRS, ("Ana", "translator_credits"), ("x", "default:LTR")])
    names = 'msgctxt "NAME OF TRANSLATORS"\nmsgid "Your names"\nmsgstr "Ana"\n'
    result = rows_of(save(path, path.read_text("utf-8") + names))
    assert (result.pairs, result.reasons) == (PAIRS, [NOT_A_TRANSLATION] * 3)


def test_an_english_apps_english_po_holds_no_pairs(tmp_path):
    path = helpers.write_po(tmp_path, [(en, en) for _, en in PAIRS])
    with pytest.raises(InputError, match="its languages are en_GB"):
        read(save(path, path.read_text("utf-8").replace(": es", ": en_GB")))


def test_weblates_csv_has_states_and_may_have_keys(tmp_path):
    header = ("source", "target", "fuzzy")
    rows = [header, *((*x, "False") for x in FLIPPED), ("Cut", "Corta", "True"), ("Go", "", "")]
    result = rows_of(save(tmp_path / "x.tsv", tsv(rows)))
    assert (result.pairs, result.reasons) == (PAIRS, [FUZZY, "untranslated"])
    keys = [header, *((f"home.k{n}", es, "") for n, (es, _) in enumerate(PAIRS))]
    with pytest.raises(InputError, match="sources are keys"):
        rows_of(save(tmp_path / "x.tsv", tsv(keys)))
