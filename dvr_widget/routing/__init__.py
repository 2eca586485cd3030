"""Routing each finding past the tool that measures it, and the levers that answer it."""
