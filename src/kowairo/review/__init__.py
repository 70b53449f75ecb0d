"""The local server behind the review page."""

from kowairo.review.server import Review, review

__all__ = ["Review", "review"]
