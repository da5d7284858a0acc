"""PubMed XML. The categories are the MeSH descriptors that people gave or checked."""

from indexer.formats.options import KEYWORDS
from indexer.formats.sources import Entry, Source
from indexer.formats.xml_units import Element, text_in


def to_entry(source: Source, position: str, element: Element) -> Entry:
    """The record of a `PubmedArticle` or a `PubmedBookArticle`."""
    if not len(element):
        return source.refusal(position, "it is empty")
    citation = element[0]
    article = next(citation.iterfind("Article"), citation)
    automated = citation.get("IndexingMethod") == "Automated"
    if automated and source.options.categories:
        source.note_once(
            "automated",
            f"NLM's program gave {position} its MeSH headings (IndexingMethod=Automated). A machine's "
            "headings are shown, but are not categories and are not learnt from.",
        )
    headings = citation.findall("MeshHeadingList/MeshHeading")
    names = (
        []
        if automated or source.options.subjects == KEYWORDS
        else [heading.find("DescriptorName") for heading in headings]
    )
    labels = {name.get("UI") or text_in(name): text_in(name) for name in names if name is not None}
    pmid = text_in(citation.find("PMID"))
    titles = (article.find(path) for path in ("ArticleTitle", "VernacularTitle", "Book/BookTitle"))
    dates = (article.find(path) for path in ("Journal/JournalIssue/PubDate/*", "Book/PubDate/*"))
    dois = (article.find("ELocationID[@EIdType='doi']"), element.find("*/ArticleIdList/*[@IdType='doi']"))
    fields = {
        "id": pmid,
        "title": next((title for title in map(text_in, titles) if title not in ("", "[Not Available].")), ""),
        "abstract": " ".join(map(_section, article.iterfind("Abstract/AbstractText"))),
        "keywords": [text_in(keyword) for keyword in citation.iterfind("KeywordList/Keyword")],
        "authors": [_name(author) for author in article.iterfind("AuthorList/Author")],
        "year": " ".join(map(text_in, dates)),
        "language": text_in(article.find("Language")),
        "journal": text_in(article.find("Journal/Title")),
        "publisher": text_in(article.find("Book/Publisher/PublisherName")),
        "url": pmid and f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        "doi": next(filter(None, map(text_in, dois)), ""),
        "categories": list(labels),
        "labels": labels,
        "aliases": {number: label for number, label in labels.items() if number != label},
        "headings": [whole for heading in headings for whole in _with_qualifiers(heading)],
    }
    return source.record(position, fields, {})


def _section(element: Element) -> str:
    label = element.get("Label")
    return f"{label}: {text_in(element)}" if label and label != "UNLABELLED" else text_in(element)


def _name(author: Element) -> str:
    parts = (author.find(name) for name in ("LastName", "ForeName", "CollectiveName"))
    return ", ".join(filter(None, map(text_in, parts)))


def _with_qualifiers(heading: Element) -> list[str]:
    descriptor = text_in(heading.find("DescriptorName"))
    return [f"{descriptor}--{text_in(name)}" for name in heading.iterfind("QualifierName")] or [descriptor]
