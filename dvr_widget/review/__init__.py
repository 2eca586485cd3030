"""Asking a reviewer about a picture: the prompt, the reply and the loop."""
