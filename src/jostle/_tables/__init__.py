"""Users' tables: reading them as they were saved, finding circles in them, and writing them back."""

from jostle._tables.circles import read_circles

__all__ = ["read_circles"]
