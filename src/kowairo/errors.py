"""Failures that a user can mend."""


class KowairoError(Exception):
    """A problem with the user's input. The message is one sentence that names the cause."""
