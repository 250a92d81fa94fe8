"""Quantities: how a language writes them, and how to rewrite them for another, from Babel's data.

The result is regular expressions and their replacements, so a runtime needs no locale data.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pocketmt.corpus.languages import base_code
from pocketmt.text.normalise import any_of, assigned_characters
from pocketmt.text.patterns import CODE, NEW_WORD, WORD, either

if TYPE_CHECKING:
    from babel import Locale

# Units whose symbols are no common words. Others, such as "in" or "a", are left to the model.
_UNITS = {
    "length": "kilometer meter centimeter millimeter micrometer nanometer",
    "area": "square-kilometer square-meter square-centimeter",
    "volume": "liter deciliter centiliter milliliter cubic-meter cubic-centimeter",
    "mass": "kilogram gram milligram microgram pound ounce",
    "duration": "hour minute second millisecond",
    "speed": "kilometer-per-hour meter-per-second mile-per-hour",
    "temperature": "celsius fahrenheit",
    "digital": "terabyte gigabyte megabyte kilobyte",
    "energy": "kilocalorie kilojoule kilowatt-hour",
    "power": "watt kilowatt megawatt",
    "electric": "volt milliampere",
    "frequency": "hertz kilohertz megahertz gigahertz",
}
_OTHER_SYMBOLS = (
    "°C|°F|° C|° F|ºC|º C|°|µg|mcg|gr|mAh|ml|mL|L|cc|U|UI|IU|mmol|mEq"
    "|KB|Kg|Km|m2|m3|km2|dB|rpm|px|‰"
)
_CODES = "USD EUR GBP JPY CNY CHF CAD AUD MXN ARS CLP COP PEN BRL INR RUB KRW"
_GROUP, _DECIMAL = "\x01", "\x02"
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_DATE_FIELDS = {"d": "0?[1-9]|[12][0-9]|3[01]", "M": "0?[1-9]|1[0-2]", "y": "[12][0-9]{3}"}
# With stops between them, such fields could be a version.
_SHORT_YEAR = "|(?<=/)[0-9]{2}"
_SIGN = r"(?:(?<![^ (\[:=\ufded])[+\-−–±])?"
_LEADING = r"(?<![^ (\-−–])"
_START = rf"(?<![{WORD}])"
_NO_MORE_DIGITS = r"(?![.,:/\-'’]?[0-9])"
_SHORT_ENDING = rf"(?![0-9])[{WORD}]{{1,3}}(?![{WORD}])"
# An ordinal's ending is translated, so that number is left to the model. Babel lists none.
_ORDINAL = rf"(?:\.?[ºª]|(?:\.?er|st|nd|rd|th|[dmnrtv][ao]|[dr]?e|ème|ste)(?![{WORD}]))"


class QuantityFormats(NamedTuple):
    """The patterns for one direction."""

    verbatim: str
    """Telephone numbers, versions and the like, which could be taken for quantities."""
    link: str
    """What joins two numbers, or signs one from a distance. It becomes a part of their item."""
    quantity: str
    number: str
    """Any other digits. They stay as they are."""
    rewrites: list[tuple[str, str]]
    """Applied in order to what `quantity` matches. `$1` is a group."""


@cache
def quantity_formats(source: str, target: str) -> QuantityFormats:
    """How to find the quantities of the language `source`, and write them as `target` does."""
    read, written = locale_of(source), locale_of(target)
    decimal, group = (either([_plain(_symbol(read, name))]) for name in ("decimal", "group"))
    # Groups with spaces are as often a code or a telephone number, unless short or round.
    lead = "[1-9][0-9]{0,2}" if _symbol(read, "group").isspace() else "[1-9][0-9]?"
    spaced = (
        rf"{lead}(?: [0-9]{{3}})+ 000|[1-9][0-9]{{0,2}}(?: 000)+"
        rf"|(?:[1-9] [0-9]{{3}}|{lead}) [0-9]{{3}}"
    )
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?! ){group}[0-9]{{3}})+|(?:{spaced})(?! [0-9]{{2}})"
    valid = (
        rf"(?:[0-9]{{1,2}}:[0-9]{{2}}|(?:{grouped}|[0-9]+)(?:{decimal}[0-9]+)?"
        rf"|[0-9]+(?! ){group}[0-9]{{1,2}}|{_LEADING}{decimal}[0-9]+)"
    )
    units, periods = _unit_symbols(read, written), _day_periods(read, written)
    currency = _currency()
    # The last stop of "a. m." also ends the sentence, unless that plainly goes on.
    period = rf"{either(periods)}(?:\.(?= [a-z0-9(\u00df-\u00ff]|[,;:)?!]))?"
    suffix = (
        rf"(?:[kKM]?{currency}|h[0-9]{{2}}|%(?![%@])|{either([*units, *_CODES.split()])}|{period})"
    )
    suffix = rf"(?: ?{suffix}(?![{WORD}\u0370-\u052f'’]))"
    start = rf"{_SIGN}(?:{_START}{currency} ?-?|{_START})"
    date = _date(read, written)
    return QuantityFormats(
        verbatim=(
            rf"{NEW_WORD}(?:\+[0-9]{{1,3}} ?)?\([0-9]{{2,4}}\) ?[0-9]{{3,4}}[ \-]?[0-9]{{3,4}}"
            rf"(?![0-9])|{NEW_WORD}\+[0-9]{{1,3}}(?:[ .\-][0-9]{{1,4}}){{3,6}}(?![0-9])"
            rf"|{NEW_WORD}{_OCTET}(?:\.{_OCTET}){{3}}(?![.,]?[0-9])"
            rf"|{NEW_WORD}[0-9]{{1,5}}(?:[x×][0-9]{{1,5}}){{1,2}}(?![.,]?[0-9]){suffix}?"
            rf"|(?<=[A-Z] )[0-9]{{1,2}}\.[0-9]{{1,2}}(?![.,]?[0-9]|{suffix})"
            rf"|{NEW_WORD}[0-9]{{1,2}}\.[0-5][0-9] ?{period}(?![{WORD}])"
            rf"|(?:{NEW_WORD}[0-9]{{1,3}} ?)?[\u00bc-\u00be\u2150-\u215e]{suffix}?"
        ),
        link=(
            rf"(?<=[0-9%$£¥€]) ?[\-–/] ?(?={currency}?[0-9])"
            rf"|(?<![^ ])[\-–−] (?={currency}?[0-9])"
        ),
        quantity=(
            rf"{_START}{date.plain}(?:{_NO_MORE_DIGITS}|(?=-{date.plain}))"
            rf"|{start}{valid}(?:[\-–/]{valid})?(?![0-9]| [0-9]{{2,3}}(?![0-9]))"
            rf"(?:{suffix}|{_NO_MORE_DIGITS}(?!{_ORDINAL}|{_SHORT_ENDING}))"
        ),
        number=(
            rf"{start}(?![0-9]{{1,3}}{_ORDINAL}|{CODE})(?:{_LEADING}[.,])?[0-9]"
            rf"(?:[.,:/\-–'’]?[0-9]| (?=[0-9]{{2,3}}(?![0-9]))[0-9])*(?:{suffix}|{_SHORT_ENDING})?"
        ),
        rewrites=[
            (rf"(?<=[0-9])(?:{group}| )(?=[0-9]{{3}}(?![0-9]))", _GROUP),
            date.rewrite,
            (rf"{decimal}(?=[0-9])", _DECIMAL),
            *_affix_rewrites(written, units | periods),
            (_GROUP, _symbol(written, "group")),
            (_DECIMAL, _symbol(written, "decimal")),
            ("\x03", "."),
        ],
    )


def locale_of(tag: str) -> "Locale":
    """Babel's data for a language tag, or its neutral data if it has none."""
    from babel import Locale, UnknownLocaleError

    for name in (tag.replace("-", "_"), base_code(tag)):
        try:
            return Locale.parse(name)
        except (UnknownLocaleError, ValueError):
            continue
    return Locale("root")


def _symbol(locale: "Locale", name: str) -> str:
    return locale.number_symbols["latn"][name]


def _plain(text: str) -> str:
    """With spaces as normalising leaves them."""
    return re.sub(r"\s", " ", text)


@cache
def _currency() -> str:
    signs = (ord(x) for x in assigned_characters() if unicodedata.category(x) == "Sc")
    return rf"(?:(?:US|[ACR])?\$|{any_of(point for point in signs if point <= 0xFFFF)})"


def _unit_symbols(read: "Locale", written: "Locale") -> dict[str, str]:
    """Map each unit's symbol to the target's. An international symbol stays as it is."""
    found, international = dict[str, str](), _OTHER_SYMBOLS.split("|")
    for kind, names in _UNITS.items():
        for unit in (f"{kind}-{name}" for name in names.split()):
            own, other, root = (_unit_symbol(x, unit) for x in (read, written, locale_of("root")))
            # Some languages have a word for a symbol, and one letter says too little.
            if other and not own.endswith(".") and 1 < len(own) <= len(root) + 1:
                found[own] = other.rstrip(".")
            international += [root] if root else []
    return found | {symbol: symbol for symbol in international} | {"ºC": "°C", "º C": "°C"}


def _unit_symbol(locale: "Locale", unit: str) -> str:
    pattern = locale._data["unit_patterns"].get(unit, {}).get("short", {}).get("other", "")
    return _plain(pattern).removeprefix("{0}").strip() if pattern.startswith("{0}") else ""


def _day_periods(read: "Locale", written: "Locale") -> dict[str, str]:
    """Map the spellings of AM and PM, without a last stop, to the target's."""
    found: dict[str, str] = {}
    for name in ("am", "pm"):
        own, other = (
            _plain(each.day_periods["format"]["abbreviated"][name]) for each in (read, written)
        )
        spellings = {own, own.replace(" ", ""), name.upper(), ".".join(name)}
        # Elsewhere, as in German, "am" is a word.
        if "." in own or "a" in read.time_formats["short"].pattern:
            spellings.add(name)
        found |= {each.rstrip("."): other for each in spellings if len(each) > 1}
    return found


def _affix_rewrites(written: "Locale", symbols: dict[str, str]) -> Iterator[tuple[str, str]]:
    money = written.currency_formats["standard"].pattern.partition(";")[0]
    space = "\u00a0" if re.search(r"\s", money) else ""
    amount = r"([0-9][^ ]*?)"
    is_first = money.index("¤") < money.index("#")
    for pattern, sign, number in (
        (rf"^([+\-−–±]?){amount} ?({_currency()})$", "$3", "$2"),
        (rf"^([+\-−–±]?)({_currency()}) ?{amount}$", "$2", "$3"),
    ):
        yield pattern, "$1" + space.join((sign, number) if is_first else (number, sign))
    has_space = re.search(r"\s", written.percent_formats[None].pattern)
    yield r" ?%$", "\u00a0%" if has_space else "%"
    for own, other in sorted(symbols.items()):
        if own != other:
            yield rf"(?<=[0-9])( ?){either([own])}\.?$", f"$1{other}"


class _Date(NamedTuple):
    plain: str
    rewrite: tuple[str, str]


def _date(read: "Locale", written: "Locale") -> _Date:
    """A date in digits, whose fields go into the target's order."""
    formats = [each.date_formats["short"].pattern for each in (read, written)]
    own, other = (sorted("dMy", key=each.index) for each in formats)
    fields = [_DATE_FIELDS[name] + _SHORT_YEAR * (name == "y") for name in own]
    # Year first is understood everywhere. A stop is put back once decimals have been rewritten.
    other = own if own[0] == "y" else other
    separator = re.findall(r"[/.\-]|$", formats[1])[0].replace(".", "\x03") or "/"
    between = r"[/.]" if own[0] == "y" else r"[/.\-]"
    return _Date(
        between.join(f"(?:{field})" for field in fields),
        (
            "^" + between.join(f"({field})" for field in fields) + "$",
            separator.join(f"${own.index(name) + 1}" for name in other),
        ),
    )
