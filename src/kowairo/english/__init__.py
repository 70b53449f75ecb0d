"""English words, tokens and the little grammar that dialogue needs."""
