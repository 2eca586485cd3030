"""What the tools measure: clearance, proportion and first-order data."""
