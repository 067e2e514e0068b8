"""The published methods, as plain functions of a Model and data."""
