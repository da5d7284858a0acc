"""What catalogers have decided. Only review writes here, so no reload can erase it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

import msgspec

from indexer.decisions import WHOLE_RECORD, Acceptance, AcceptanceReport, Decision
from indexer.engine.client import Action, Engine
from indexer.engine.failures import refusal
from indexer.storage.entries import Review

History = tuple[Decision, ...]
"""The decisions on one record and category, oldest first. The last one holds."""

_PAGE = 5000


def _document_id(record: str, category: str) -> str:
    return hashlib.sha256(msgspec.json.encode([record, category])).hexdigest()[:32]


def _document(history: History) -> dict[str, Any]:
    return {**msgspec.to_builtins(history[-1]), "earlier": history[:-1]}


def _history(source: dict[str, Any]) -> History:
    return msgspec.convert([*source["earlier"], source], History)


class Decisions:
    """One document for each record and category, so that two catalogers on one record lose nothing."""

    def __init__(self, engine: Engine, index: str) -> None:
        self._engine = engine
        self._index = index

    def histories(self, records: Collection[str] | None = None) -> Iterator[History]:
        """Every history, or those of some records."""
        query = {"match_all": {}} if records is None else {"terms": {"record": list(records)}}
        return (_history(hit["_source"]) for hit in self._engine.scan(self._index, {"query": query}))

    def reviews(self, records: Collection[str]) -> dict[str, Review]:
        """Where the review stands, for those of the records that have one."""
        verdicts: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        latest = (history[-1] for history in (self.histories(records) if records else ()))
        for decision in sorted(latest, key=lambda decision: (decision.at, decision.category)):
            verdicts[decision.record][decision.category] = decision.verdict in ("accepted", "done")
        return {record: Review(own, own.pop(WHOLE_RECORD, None)) for record, own in verdicts.items()}

    def add(self, record: str, decisions: Sequence[Decision]) -> None:
        """Put each decision at the end of its history."""
        new = {decision.category: decision for decision in decisions}
        self._change(
            record, new, lambda category, old: old if new[category] in old else (*old, new[category])
        )

    def withdraw(self, record: str, decisions: Sequence[Decision]) -> None:
        """Take decisions out of their histories, so that the ones before them hold again."""
        categories = {decision.category for decision in decisions}
        self._change(record, categories, lambda _, old: tuple(d for d in old if d not in decisions))

    def restore(self, histories: Iterable[History]) -> None:
        """Write histories as they are."""
        self._engine.write(
            Action("index", self._index, _document_id(h[-1].record, h[-1].category), _document(h))
            for h in histories
        )
        self._engine.refresh(self._index)

    def count(self, verdict: str | None = None, since: int = 0) -> int:
        """How many decisions hold, of one verdict or of all, made at or after a time."""
        filters: list[dict[str, Any]] = [{"range": {"at": {"gte": since}}}]
        if verdict:
            filters.append({"term": {"verdict": verdict}})
        return self._engine.count(self._index, {"bool": {"filter": filters}})

    def acceptance(self) -> AcceptanceReport:
        """For each category, how often it was accepted and rejected."""
        sources = [{name: {"terms": {"field": name}}} for name in ("category", "verdict", "assigned")]
        composite: dict[str, Any] = {"size": _PAGE, "sources": sources}
        body = {
            "size": 0,
            "query": {"terms": {"verdict": ["accepted", "rejected"]}},
            "aggs": {"counts": {"composite": composite}},
        }
        found: defaultdict[str, Acceptance] = defaultdict(Acceptance)
        while True:
            counts = self._engine.search(self._index, body)["aggregations"]["counts"]
            for bucket in counts["buckets"]:
                key, number = bucket["key"], bucket["doc_count"]
                accepted, rejected = (number, 0) if key["verdict"] == "accepted" else (0, number)
                assigned = (accepted, rejected) if key["assigned"] else (0, 0)
                found[key["category"]] += Acceptance(accepted, rejected, *assigned)
            if len(counts["buckets"]) < _PAGE:
                return AcceptanceReport(sum(found.values(), Acceptance()), dict(found), self.count("done"))
            composite["after"] = counts["after_key"]

    def _change(
        self, record: str, categories: Iterable[str], change: Callable[[str, History], History]
    ) -> None:
        waiting = {_document_id(record, category): category for category in categories}
        while waiting:
            stored = self._engine.mget(self._index, list(waiting))
            actions = []
            for key, category in waiting.items():
                if key not in stored:
                    if history := change(category, ()):
                        actions.append(Action("create", self._index, key, _document(history)))
                    continue
                old = stored[key]
                version = {"if_seq_no": old["_seq_no"], "if_primary_term": old["_primary_term"]}
                if history := change(category, _history(old["_source"])):
                    actions.append(Action("index", self._index, key, _document(history), version))
                else:
                    actions.append(Action("delete", self._index, key, None, version))
            failed = [outcome for outcome in self._engine.bulk(actions, refresh=True) if outcome.error]
            for outcome in failed:
                if outcome.status != 409:
                    raise refusal(outcome.status, {"type": outcome.error, "reason": outcome.reason})
            waiting = {outcome.action.id: waiting[outcome.action.id] for outcome in failed}
