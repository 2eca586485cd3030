"""Trying a lever, and the unattended steer."""
