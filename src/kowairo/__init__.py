"""Kowairo: who speaks each line of a novel."""
