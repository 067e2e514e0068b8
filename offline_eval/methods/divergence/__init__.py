"""How far a quantization has moved from a better file of the same model."""
