"""The reviewers: Claude, any command, and the geometry screen."""
