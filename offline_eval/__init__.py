"""Evaluate translations and local language models on your own machine, with no network.

What this module exports is the public API. Everything in its subpackages may change.
"""

import lazy_loader

# What __init__.pyi lists is imported on first use, so that --help and the workers start fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
