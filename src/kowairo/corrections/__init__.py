"""Correcting an analysis, and keeping the corrections through new runs."""
