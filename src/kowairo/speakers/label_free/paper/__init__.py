"""The method of Tohda and Yoshinaga: sieves, six features, a learned metric and k-means."""

from importlib.util import find_spec

from kowairo.errors import KowairoError

if not (find_spec("spacy") and find_spec("sklearn")):
    raise KowairoError(
        "The paper's method needs an extra: in Kowairo's folder, run pip install '.[paper]'."
    )
