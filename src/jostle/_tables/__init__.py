"""Users' tables: reading them as they were saved, finding circles in them, and writing them back."""
