"""Read what a spreadsheet shows."""
