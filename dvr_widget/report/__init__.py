"""The record as a file to hand round, and as a still in a notebook."""
