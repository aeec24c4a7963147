"""The one neighbour search, behind `overlaps`, `push`, `separate` and `World`."""
