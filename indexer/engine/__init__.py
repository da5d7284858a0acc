"""Talking to OpenSearch, and running a node of one's own."""
