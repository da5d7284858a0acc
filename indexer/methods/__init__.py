"""Ways to score categories for records. All have the interface in `base`."""
