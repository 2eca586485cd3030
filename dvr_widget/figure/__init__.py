"""The stamped layout sheet."""
