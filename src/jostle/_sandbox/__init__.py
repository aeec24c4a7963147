"""`jostle play`. It moves circles through the public API alone, so each scene is also an example."""
