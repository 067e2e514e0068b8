"""What runs in the worker process: the tokenizer, the decoder and the calls to llama.cpp."""
