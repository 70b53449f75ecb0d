"""Who speaks each line."""
