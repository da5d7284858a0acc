"""Find records as a patron does: by words, by category and by likeness."""
