"""Sentence encoders, which turn a text into an embedding of its meaning.

`loading` finds a model by its name, `onnx` runs one, and `embedding` applies any encoder to documents.
"""
