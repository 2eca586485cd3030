"""Measuring a reviewer: planting defects in real lenses, and scoring blind reviews of them."""
