"""Authority numbers and DOIs, which records and vocabularies spell in several ways."""

import re
from dataclasses import dataclass
from functools import lru_cache

_DOI_PREFIX = re.compile(r"^(?:https?://(?:dx\.)?doi\.org/|doi:\s*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Authority:
    thesaurus: str
    """Its code in MARC's `$2`."""
    spellings: re.Pattern[str]
    canonical: str
    in_marc: str


def _authority(thesaurus: str, prefixes: str, number: str, canonical: str, in_marc: str = "") -> _Authority:
    spellings = re.compile(f"(?:{prefixes})({number})(?:\\.html)?/?")
    return _Authority(thesaurus, spellings, canonical, in_marc or canonical)


_AUTHORITIES = (
    _authority(
        "gnd",
        r"\(DE-588\) ?|https?://d-nb\.info/gnd/|gnd:",
        r"\d[\dX-]+",
        "https://d-nb.info/gnd/",
        "(DE-588)",
    ),
    _authority(
        "lcsh",
        r"\(DLC\) ?sh ?|https?://id\.loc\.gov/authorities/(?:subjects/)?sh ?",
        r"\d+",
        "http://id.loc.gov/authorities/subjects/sh",
    ),
    _authority(
        "lcsh",
        r"\(DLC\) ?|https?://id\.loc\.gov/authorities/names/",
        r"n[a-z]? *\d+",
        "http://id.loc.gov/authorities/names/",
    ),
    _authority(
        "fast",
        r"(?:\(OCoLC\) ?)?fst0*|https?://id\.worldcat\.org/fast/(?:fst)?0*",
        r"\d+",
        "http://id.worldcat.org/fast/",
    ),
    _authority(
        "mesh",
        r"\(DNLM\) ?|https?://id\.nlm\.nih\.gov/mesh/(?:\d{4}/)?|mesh:|",
        r"D\d{6}(?:\d{3})?(?:Q\d{6,9})?",
        "",
        "(DNLM)",
    ),
    _authority("yso", r"https?://www\.yso\.fi/onto/yso/|yso:", r"p\d+", "http://www.yso.fi/onto/yso/"),
)


@lru_cache(maxsize=4096)
def _parse(name: str) -> tuple[_Authority, str] | None:
    for authority in _AUTHORITIES:
        if found := authority.spellings.fullmatch(name):
            return authority, found[1].replace(" ", "")
    return None


def bare_doi(text: str) -> str:
    """A DOI without the resolver's address or `doi:` before it."""
    return _DOI_PREFIX.sub("", text)


def without_brackets(name: str) -> str:
    """Annif's files put URIs in angle brackets."""
    return name[1:-1] if name.startswith("<") and name.endswith(">") and ":" in name else name


def canonical_id(name: str) -> str:
    """One spelling for all those of a GND, LC, FAST, MeSH or YSO number. Other names lose `<` and `>`."""
    name = without_brackets(name)
    known = _parse(name)
    return known[0].canonical + known[1] if known else name


def authority_of(name: str) -> tuple[str, str]:
    """The thesaurus of a known authority number and its spelling in MARC's `$0`; else two empty strings."""
    known = _parse(name)
    return (known[0].thesaurus, known[0].in_marc + known[1]) if known else ("", "")
