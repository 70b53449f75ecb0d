from importlib.util import find_spec

if not all(map(find_spec, ("cryptography", "distributed", "loky", "pyarrow"))):
    collect_ignore_glob = ["test_*.py"]
