"""The one way in which a reader gives up."""


class Unreadable(Exception):
    """Why a file cannot be read, worded to follow "Cannot read FILE: "."""
