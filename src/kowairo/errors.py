"""Failures that a user can mend."""


class KowairoError(Exception):
    """A problem with the user's input. The message is one sentence that names the cause."""


class Waiting(KowairoError):
    """The work goes on in a later call. The message says what the user should do first."""
