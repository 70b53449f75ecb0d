"""Many books at once: analysing them on Dask, their tables, and search across them."""

from importlib.util import find_spec

from kowairo.errors import KowairoError

if not all(map(find_spec, ("cryptography", "distributed", "loky", "pyarrow"))):
    raise KowairoError(
        "Libraries need an extra: in Kowairo's folder, run pip install '.[library]'."
    )
