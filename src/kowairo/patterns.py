"""Regular expressions that are compiled when they are first used.

Compiling all of Kowairo's takes a tenth of a second, and any one book needs few of them.
"""

import re
from typing import cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return what acts as `re.compile(pattern, flags)`."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))
