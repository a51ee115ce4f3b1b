"""Metadata fields, and which of their values can serve as a label."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from varkit.composing import composed

_ALIASES = {
    "id": "doc docid documentid document identifier charter charterid textid",
    "file": "filename path bestand bestandsnaam datei",
    "text": "content transcription body tekst",
    "place": "location localisation localization town city placename plaats ort",
    "kloeke": "kloekecode kloekenumber kloekenummer kloekenr",
    "date": "dating datum datering datierung",
    "year": "jaar jahr",
    "lat": "latitude",
    "lon": "longitude long lng",
    "form": "token word wordform orth woord wort",
    "tag": "pos postag xpos partofspeech msd",
    "lemma": "headword",
    "norm": "normalised normalized normalisedform normalizedform modern reg",
    "part": "group groupid mw",
}
FIELDS = {alias: field for field, aliases in _ALIASES.items() for alias in (field, *aliases.split())}

_UNKNOWN = re.compile(
    r"[\s?_*.–—-]*|unknown|undated|onbekend|unbekannt|inconnu|ukjent|none|null|nan|#?n/?a"
    r"|[sn]\. ?[ldap]\.?|z\. ?[pjd]\.?|o\. ?[ojd]\.?"
)
_DOUBTFUL = re.compile(r"[?;]| (?:or|of|oder|ou|eller) (?=[A-Z'’])|^(?i:probably|possibly|perhaps|prob\.) ")
_REGION = re.compile(
    r"^(?:region|regio|near|bij|bei|omgeving|umgebung|raum)\b[ :_-]|[ (](?:region|regio|area)\)?$"
    r"|^(?-i:[A-Z]\d{3}r)$",  # a region's Kloeke code
    re.IGNORECASE,
)


def clean(value: str) -> str:
    return " ".join(composed(value).split())


@lru_cache(1024)
def field_name(header: str) -> str:
    """One name for a column, however it is typed: `File name`, `FILENAME` and `file` are `file`."""
    name = clean(header).lower()
    return FIELDS.get(re.sub(r"[ _-]", "", name), name)


def is_unknown(value: str) -> bool:
    return bool(_UNKNOWN.fullmatch(value.strip(" \t[]()").lower()))


def is_doubtful(value: str, field: str) -> bool:
    # `John of Gaunt` is one scribe, but `Gent of Brugge` is two towns.
    return bool(_DOUBTFUL.search(value if field == "place" else value.replace(" of ", " ")))


def is_region(place: str) -> bool:
    return bool(_REGION.search(place))


def unify(labels: Sequence[str | None]) -> list[str | None]:
    """Labels that differ only in letter case become their commonest spelling. `Gent/Brugge`, beside Gent, is none."""
    commonest: dict[str, str] = {}
    for label, _ in Counter(filter(None, labels)).most_common():
        commonest.setdefault(label.casefold(), label)
    for key in [key for key in commonest if "/" in key]:
        if any(part.strip() in commonest for part in key.split("/")):
            del commonest[key]
    return [commonest.get(label.casefold()) if label else None for label in labels]


def one_line(text: str) -> str:
    """Fit for a cell of a token file."""
    return text if text.isalpha() else " ".join(text.split())


def printable(text: str, keep: str = "") -> str:
    """Without the control characters by which a file's content could steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: found[0] if found[0] in keep else "\ufffd", text)
