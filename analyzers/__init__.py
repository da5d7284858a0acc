"""Text to terms, vectors, word strengths and stoplists. Knows nothing of the indexer."""
