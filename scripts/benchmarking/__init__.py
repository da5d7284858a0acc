"""What the benchmarks share: corpora, timed processes, and the two tools behind one interface."""
