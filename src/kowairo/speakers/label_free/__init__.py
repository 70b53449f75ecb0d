"""Deciding speakers from the book alone, with nothing that was trained on attributed speech.

`clustering` is the method that `--method label-free` runs, and `paper` the one that it grew from.
"""
