"""The pages, the JSON API and Annif's API. Routes parse, call `Library` and render."""
