"""The local server behind the review page."""

from kowairo.review.server import Review, review_analysis

__all__ = ["Review", "review_analysis"]
