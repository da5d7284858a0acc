"""What the engine's analyzers make of a text."""

from indexer.engine.client import path


def analyzed(engine, index, analyzer, text):
    answer = engine.request("POST", path(index, "_analyze"), {"analyzer": analyzer, "text": text})
    return [token["token"] for token in answer["tokens"]]
