"""Held-out records, and measures of suggestions against people's categories."""
