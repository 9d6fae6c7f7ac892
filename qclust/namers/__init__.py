"""Labels from the caller's own function or language model, in place of the documents' phrases."""
