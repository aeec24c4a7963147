"""Still layouts: `push`, `separate` and `pack`."""
