"""Models that run on torch, each in a worker of its own: sentence encoders and Whisper."""
