"""What a method returns, and which of it is private."""
