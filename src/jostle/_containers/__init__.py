"""The one description of walls, behind `push`, `separate`, `pack` and `World`."""
