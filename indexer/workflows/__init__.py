"""One module a task that a user can ask of a library."""
