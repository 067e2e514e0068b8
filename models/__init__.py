"""The model catalog, installed as `offline_eval.models`."""
