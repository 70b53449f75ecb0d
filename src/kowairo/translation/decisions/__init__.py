"""Obeying a translator's decisions.

`placing` finds each decision's paragraph, `pairing` mends the alignment, and `verdicts` says how a
paragraph reads once its suggestions have been accepted, rejected or edited.
"""
