"""From text to vectors, for topics and profiles alike.

markup       plain text out of HTML
scripts      the scripts that are written without spaces
hashing      words and phrases as 64-bit numbers
tokens       where the words are
languages    stop words, stems, and which language a document is in
grammar      parts of speech, from packaged lexicons
embeddings   word vectors
words        all that is known about a word, remembered between calls
analysis     the analyser, which puts these together for a list of documents
vectors      the vectoriser: token weights, tf-idf and document embeddings
boilerplate  the passages that a site repeats on every page
phrases      noun phrases and short statements, from which labels are chosen
subjects     broad subjects, from WordNet
"""
