"""The public functions: read and check the input, open the models, run a method."""
