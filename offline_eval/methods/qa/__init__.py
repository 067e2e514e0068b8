"""SimpleQA (OpenAI 2024): factuality and calibration, with a local grader."""
