"""MARC 21: its three serialisations, what a record says, and the headings that catalogist adds."""
