"""Corpora and measures that only the benchmarks use."""
