"""Text as arrays of words: reading, tokens, languages, stems and word vectors."""
