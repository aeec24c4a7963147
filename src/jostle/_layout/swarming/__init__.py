"""Separating along one axis, as in a beeswarm. "Along" is the free coordinate and "level" the fixed one."""
