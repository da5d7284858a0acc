"""A patron's search as an engine query."""

from indexer.errors import InputError
from indexer.search.catalog import Catalog
from indexer.search.fields import NO_RECORD, any_of
from indexer.search.results import MAX_YEAR, Search
from indexer.search.syntax import NOTHING, Node, Not, Term, parse, shortened, terms
from indexer.storage.layout import Json
from indexer.storage.records import EVERYTHING
from indexer.storage.searchable import identifiers, searchable_text

_MOST_CLAUSES = 900  # the engine's limit is 1,024, and filters need some
_CATEGORIES_BY_NAME = 600
"""How many categories the words of one query may stand for, together."""
_STEMMED_LANGUAGES = 3
_WORDS_IN_A_PASTED_TITLE = 4


class Query:
    """`body` finds the records. The other attributes say why, for showing them."""

    def __init__(self, catalog: Catalog, search: Search) -> None:
        self._catalog, self._fields, self._search = catalog, catalog.fields, search
        self._searched = self._fields.weighted(search.field)
        parsed = parse(search.query)
        self.notices = [parsed.notice] if parsed.notice and search.field != "isbn" else []
        self.terms = list(dict.fromkeys(terms(parsed.root, wanted_only=True)))
        self.categories = [self._category(name) for name in dict.fromkeys(search.categories)]
        self._by_name: dict[Term, list[str]] = {}
        self.matched_categories: set[str] = set()

        text = self._text(parsed.root, parsed.has_operators) if search.query.strip() else EVERYTHING
        self.body = catalog.visible(text, self._filters())

    def _category(self, name: str) -> str:
        vocabulary = self._catalog.vocabulary
        return name if name in vocabulary else vocabulary.resolve(name) or name

    def _filters(self) -> list[Json]:
        search, fields = self._search, self._fields
        filters = [self._catalog.under(category) for category in self.categories]
        for author in search.authors:
            by_words = fields.match(fields.texts["authors"], query=self._prepared(author), type="phrase")
            filters.append({"term": {fields.author: author}} if fields.author else by_words)
        if search.language:
            filters.append({"term": {fields.language: search.language}} if fields.language else NO_RECORD)
        # As text, the bounds suit a number, a keyword and a date alike.
        years: Json = {}
        if search.year_from is not None:
            years["gte"] = f"{search.year_from:04d}"
        if search.year_to is not None and search.year_to < MAX_YEAR:
            years["lt"] = f"{search.year_to + 1:04d}"
        if years:
            years |= {"format": "uuuu"} if fields.year_is_date else {}
            filters.append({"range": {fields.year: years}} if fields.year else NO_RECORD)
        return filters

    def _prepared(self, text: str) -> str:
        return searchable_text(text) if self._fields.is_own else text

    def _text(self, root: Node, has_operators: bool) -> Json:
        search = self._search
        ways = [self._identifier()] if search.field in ("all", "isbn") else []
        if root == NOTHING or search.field == "isbn":
            return any_of(filter(None, ways))

        clauses_a_term = len(self._searched) + len(self._fields.counted_categories) + 2
        clauses_a_term *= 2 if any(term.is_prefix for term in terms(root)) else 1
        short = shortened(root, max(_MOST_CLAUSES // clauses_a_term - 2, 1))
        if short is None:
            raise InputError("The query has too many alternatives. Split it into several searches.")
        if short != root:
            self.notices.append("The query is long, so only its longest words were searched for.")
        if search.field in ("all", "subject"):
            ways.append(self._named_categories(short))
        ways.append(self._node(short))

        is_titled = search.field in ("all", "title")
        typed = self._prepared(search.query)
        title = self._fields.match(self._fields.exact, query=typed, type="phrase", boost=3)
        # "To be OR NOT to be", or a title in capitals, may be meant as it stands.
        is_pasted = search.query.isupper() or len(search.query.split()) >= _WORDS_IN_A_PASTED_TITLE
        if is_titled and has_operators and is_pasted:
            ways.append(title)
        found = any_of(filter(None, ways))
        return {"bool": {"must": found, "should": title}} if is_titled and not has_operators else found

    def _identifier(self) -> Json:
        query, fields = self._search.query.strip(), self._fields
        keys = identifiers(query) if self._search.field == "isbn" or len(query.split()) <= 5 else []
        if not keys or not fields.identifiers:
            return {}
        if fields.is_own:
            return {"terms": {fields.identifiers[0]: keys, "boost": 100}}
        spellings = {query, query.replace("-", "").replace(" ", "")}
        return any_of(fields.match(fields.identifiers, query=each, type="phrase") for each in spellings)

    def _named_categories(self, root: Node) -> Json:
        """Note the categories whose names hold each term, and find what is under the one that is named."""
        all_terms, wanted = list(dict.fromkeys(terms(root))), set(self.terms)
        languages = self._fields.languages[:_STEMMED_LANGUAGES]
        limit = max(_CATEGORIES_BY_NAME // len(all_terms), 20)
        self._by_name, exact = self._catalog.names.matching(all_terms, languages, limit)
        self.matched_categories.update(*(ids for term, ids in self._by_name.items() if term in wanted))
        if not wanted.issuperset(all_terms):
            return {}
        under = self._catalog.tree.with_descendants(exact)
        self.matched_categories |= under
        return self._in_categories(under, boost=2 * len(all_terms)) if under else {}

    def _in_categories(self, ids: list[str] | set[str], boost: float) -> Json:
        return {"constant_score": {"filter": self._fields.with_categories(ids), "boost": boost}}

    def _node(self, node: Node, may_be_stopped: bool = False) -> Json:
        if isinstance(node, Term):
            return self._term(node, may_be_stopped)
        if isinstance(node, Not):
            return {"bool": {"must": EVERYTHING, "must_not": self._node(node.part)}}
        if node.needed < len(node.parts):
            parts = [self._node(part) for part in node.parts]
            return {"bool": {"should": parts, "minimum_should_match": node.needed}}
        wanted = [part for part in node.parts if not isinstance(part, Not)]
        unwanted = [self._node(part.part) for part in node.parts if isinstance(part, Not)]
        must = [self._node(part, may_be_stopped=len(wanted) > 1) for part in wanted]
        return {"bool": {"must": must or EVERYTHING, "must_not": unwanted}}

    def _term(self, term: Term, may_be_stopped: bool) -> Json:
        fields, text = self._fields, self._prepared(term.text)
        options: Json = {"type": "phrase"} if len(term.words) > 1 else {"operator": "and"}
        if may_be_stopped and not fields.is_own:
            options["zero_terms_query"] = "all"  # the owner's analyzer may drop the word
        ways = [fields.match(self._searched, query=text, **options)]
        if term.is_prefix:
            titles = fields.exact if self._search.field in ("all", "title") else ()
            ways.append(fields.match([*self._searched, *titles], query=text, type="bool_prefix"))
        if ids := self._by_name.get(term):
            ways.append(self._in_categories(ids, boost=3))
        return any_of(ways)
