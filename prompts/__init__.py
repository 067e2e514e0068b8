"""Prompt templates, installed as `offline_eval.prompts`."""
