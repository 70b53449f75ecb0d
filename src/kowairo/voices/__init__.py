"""Each character's embedding, and how they would speak Japanese."""
