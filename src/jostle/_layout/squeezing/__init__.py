"""The tightest fits: grow the circles until they jam, then shake them and try again."""
