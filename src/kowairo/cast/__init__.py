"""Discovering a book's cast, and the names and files by which users refer to it."""
