"""Training the cast and speaker models."""
