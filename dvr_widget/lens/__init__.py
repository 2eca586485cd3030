"""The prescription: reading it, its glass, and rays through it. Lengths are in mm."""
