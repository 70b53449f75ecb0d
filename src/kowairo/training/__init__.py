"""Making the shipped weights. Nothing else in the package imports torch."""
