"""Which column, key or tag holds which field."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from indexer.formats.cells import is_nothing, split_cell
from indexer.formats.fields import year_in
from indexer.formats.json_form import extra_name

Names = Mapping[str, str]
"""For each field its usual names, best first, as `plain_name` spells them. `a+b` takes both columns."""

USUAL_NAMES: Names = {
    "id": """id recordid documentid docid 001 mmsid biblionumber bibid bibnumber controlnumber recordnumber
        recordno key eid utuniquewosid ut pmid uuid itemid identifier dcidentifier accessionnumber
        accessionno handle ppn kennung""",
    "title": """title dctitle dctermstitle 245 titles articletitle documenttitle itemtitle booktitle maintitle
        primarytitle titleprimary titlestatement worktitle ti titel haupttitel titre titulo titolo nazev tytul
        otsikko nimeke displayname""",
    "subtitle": "subtitle 245b untertitel soustitre subtitulo",
    "abstract": """abstract abstracts abstractnote dcdescriptionabstract dctermsabstract 520 summary ab
        dcdescription dctermsdescription description descriptions abstracttext synopsis annotation
        zusammenfassung beschreibung inhalt resume resumen resumo abstrakt anotace tiivistelma""",
    "text": "text fulltext content body",
    "keywords": """keywords+keyword+authorkeywords+indexkeywords+keywordsplus+manualtags+automatictags+tags
        653 authkeywords dcsubjectkeyword+dcsubjectkeywords+localsubjectkeyword
        de identifierkeywords stichworter stichworte motscles palabrasclave
        klicovaslova avainsanat""",
    "authors": """authors author dccontributorauthor+dccreator dctermscreator 100+110+700+710 creators creator
        authornames authorname authorfullnames authorsprimary authorships
        au autor autoren verfasser auteur auteurs autores tekija""",
    "year": """year publicationyear pubyear yearpublished yearofpublication py dcdateissued dctermsissued
        issued dateissued publicationdate datepublished published prismcoverdate dcdate dctermsdate date 260c
        264c copyrightdate jahr erscheinungsjahr annee ano anno rok vuosi""",
    "language": """language lang languagecode languages dclanguageiso dclanguage dctermslanguage 041 langid
        languageoforiginaldocument la sprache langue idioma jazyk kieli""",
    "publisher": "publisher dcpublisher dctermspublisher 260b+264b pu verlag editeur editorial",
    "journal": """journal journaltitle sourcetitle publicationtitle containertitle prismpublicationname
        journalbook journalname periodicalfull pubtitle dcrelationispartof 773 so zeitschrift""",
    "url": "url dcidentifieruri 856 link uri permalink plink documenturl handle",
    "isbn": "isbn dcidentifierisbn 020 bn",
    "doi": "doi dcidentifierdoi prismdoi itemdoi di",
    "suppressed": "suppressed suppress suppressedfromdiscovery localsuppressed hidden",
    "categories": """categories category subjects+subject subjecturis dcsubject dctermssubject 650
        subjectheadings subjectheading subjectterms lcsh meshterms meshheadings mesh descriptors
        emtreemedicalindexterms+emtreedrugindexterms topics topic
        labels label classes class classification schlagworter schlagworte schlagwort kategorien kategorie
        sachgebiet sujets sujet materias materia categorias categoria asiasanat""",
}
LIST_FIELDS = frozenset(
    {"keywords", "authors", "categories", "accepted_categories", "rejected_categories", "headings"}
)
TEXT_FIELDS = frozenset({"title", "abstract", "text", "keywords"})

_MARC_COLUMN = re.compile(r"=?(\d{3})[\d\\#_ ]{0,4}((?:[$|‡]?[a-z]\s?){0,8})")
_MARC_SUBFIELDS = {"245": "ab", "260": "bc", "264": "bc", "856": "u", "773": "ta"}
_DUBLIN_CORE = re.compile(r"(?:dc|dcterms|local)\.", re.IGNORECASE)


@lru_cache(maxsize=4096)
def plain_name(column: str) -> str:
    """A column's name without case, accents, punctuation, `[language]` or a running number."""
    name = re.sub(r"\[.{0,20}\]$|\(s\)$", "", normalize("NFKD", column).strip().casefold())
    if marc := _MARC_COLUMN.fullmatch(name):
        tag, codes = marc.groups()
        wanted = next((code for code in _MARC_SUBFIELDS.get(tag, "a") if code in codes), "-")
        return tag if not codes or wanted in "atu" else tag + wanted
    if name.startswith("dc.subject.") and "keyword" not in name:
        return "dcsubject"
    name = re.sub(r"[\W_]", "", name)
    return name.rstrip("0123456789") or name


class Columns:
    """How the values of a row with these column names become a record's fields."""

    def __init__(
        self,
        columns: Sequence[str],
        mapping: Mapping[str, str],
        separator: str = "",
        names: Names = USUAL_NAMES,
    ) -> None:
        self.columns = columns
        self.separator = separator
        self.named = mapping.keys()
        """The fields whose columns were not guessed."""
        self.taken: dict[str, list[int]] = {}
        """The positions of each field's columns."""
        self.absent: list[str] = []
        """What the user named and the row lacks."""
        for field, wanted in mapping.items():
            self.taken[field] = self._named(wanted)
        chosen = {position for positions in self.taken.values() for position in positions}
        free = [(at, plain_name(column)) for at, column in enumerate(columns) if at not in chosen]
        present = {name for _, name in free}
        for field, usual in names.items():
            groups = (group.split("+") for group in usual.split())
            if field not in self.taken and (best := next(filter(present.intersection, groups), None)):
                self.taken[field] = [at for name in best for at, other in free if other == name]
        if self.taken.get("abstract"):
            self.taken.pop("text", None)
        self.taken = {field: positions for field, positions in self.taken.items() if positions}

    @property
    def has_text(self) -> bool:
        return not TEXT_FIELDS.isdisjoint(self.taken)

    def __str__(self) -> str:
        return ", ".join(
            f"{field} from " + " and ".join(f'"{self.columns[at]}"' for at in positions)
            for field, positions in self.taken.items()
        )

    def fields(self, row: Sequence[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The row's known fields and its others. A value is text, or a list that needs no splitting."""
        fields: dict[str, Any] = {}
        used: set[int] = set()
        for field, positions in self.taken.items():
            filled = [
                at for at in positions if row[at] and (field in ("title", "id") or not _is_nothing(row[at]))
            ]
            if field in LIST_FIELDS:
                fields[field] = [value for at in filled for value in self._values(field, at, row[at])]
            elif field == "abstract":
                fields[field] = "\n\n".join(
                    text for at in filled for text in self._values(field, at, row[at])
                )
            elif filled:
                values = self._values(field, filled[0], row[filled[0]])
                fields[field] = values[0] if values else None
                # Keep what the field has no room for, such as a second title or the rest of a date.
                if (
                    len(filled) > 1
                    or len(values) > 1
                    or (field == "year" and is_more_than_year(fields[field]))
                ):
                    continue
            used.update(positions)
        extra = {
            extra_name(self.columns[at]): value
            for at, value in enumerate(row)
            if at not in used and value not in ("", None, [])
        }
        return fields, extra

    def _values(self, field: str, position: int, value: Any) -> list[Any]:
        if isinstance(value, list):
            return value
        if not isinstance(value, str):
            return [value] if field != "abstract" else [str(value)]
        if _DUBLIN_CORE.match(self.columns[position]):
            return value.split(self.separator if field == "categories" and self.separator else "||")
        if field in LIST_FIELDS:
            return split_cell(value, field, "" if field == "authors" else self.separator)
        if field == "language":
            return re.split("[;,|]", value)
        return value.split() if field == "url" and value.count("://") > 1 else [value]

    def _named(self, wanted: str) -> list[int]:
        for spell in (str, str.casefold, plain_name):
            if found := [at for at, column in enumerate(self.columns) if spell(column) == spell(wanted)]:
                return found if wanted else []
        if "+" in wanted:
            return [at for part in wanted.split("+") for at in self._named(part.strip())]
        self.absent += [wanted] if wanted else []
        return []


def _is_nothing(value: object) -> bool:
    return isinstance(value, str) and is_nothing(value)


def is_more_than_year(date: object) -> bool:
    """Whether a record's `year` cannot stand for the whole value."""
    return year_in(date) is None or len(str(date)) > len("2,024.00")
