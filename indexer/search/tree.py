"""The broader and narrower links of a vocabulary. They may give a category several parents, or loop."""

from collections.abc import Iterable, Mapping, Sequence

from indexer.vocabulary import Vocabulary


def _reached(starts: Iterable[str], links: Mapping[str, Sequence[str]]) -> set[str]:
    found = set(starts)
    waiting = [start for start in found if start in links]
    while waiting:
        new = set(links.get(waiting.pop(), ())) - found
        found |= new
        waiting.extend(new)
    return found


class CategoryTree:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.parents: dict[str, list[str]] = {}
        self.children: dict[str, list[str]] = {}
        for category in vocabulary:
            for parent in category.broader:
                if parent in vocabulary and parent != category.id:
                    self.parents.setdefault(category.id, []).append(parent)
                    self.children.setdefault(parent, []).append(category.id)

    def with_descendants(self, ids: Iterable[str]) -> set[str]:
        return _reached(ids, self.children)

    def with_ancestors(self, ids: Iterable[str]) -> set[str]:
        return _reached(ids, self.parents)

    def tops(self, ids: set[str]) -> list[str]:
        """Where to start so as to reach all of `ids`, which must include their ancestors."""
        tops = [category for category in ids if category not in self.parents]
        in_loops = ids - self.with_descendants(tops)
        while in_loops:
            tops.append((self.path(min(in_loops)) or [min(in_loops)])[0])
            in_loops -= self.with_descendants(tops[-1:])
        return tops

    def path(self, category_id: str) -> list[str]:
        """The ancestors by each first parent, from the top down."""
        path = [category_id]
        while (parents := self.parents.get(path[0])) and parents[0] not in path:
            path.insert(0, parents[0])
        return path[:-1]
